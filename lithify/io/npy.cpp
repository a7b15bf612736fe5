// NumPy's format: a signature, a version, a length, a Python dictionary as text, then the values.

#include "lithify/io/npy.h"

#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/core/text.h"
#include "lithify/io/limits.h"
#include "lithify/io/stored_array.h"

namespace lithify {
namespace {

/// What lies between the two delimiters that follow a key of the dictionary.
std::string_view entry(const InputFile& file, std::string_view header, std::string_view key,
                       char open, char close) {
  const std::size_t start = header.find(open, header.find(':', header.find(key)));
  const std::size_t end = header.find(close, start + 1);
  if (start == std::string_view::npos || end == std::string_view::npos) {
    file.refuse_as_damaged(std::format("its header has no {}", key));
  }
  return trim(header.substr(start + 1, end - start - 1));
}

std::vector<std::int64_t> parse_axes(const InputFile& file, std::string_view text) {
  if (text.size() > 1000) file.refuse_as_damaged("its shape is too long");
  std::vector<std::int64_t> axes;
  for (const std::string_view part : split(text, ',')) {
    if (trim(part).empty()) continue;
    const auto length = parse_number<std::int64_t>(trim(part));
    if (!length || *length < 0) file.refuse_as_damaged("its shape is not a list of lengths");
    axes.push_back(*length);
  }
  return axes;
}

Image from_fortran_order(const Image& stored) {
  Image image(stored.layout());
  const Shape shape = image.shape();
  const std::int64_t channels = image.channels();
  image.visit([&]<class T>(std::span<T> values) {
    const auto source = stored.values<T>();
    // A task keeps to one y, where successive z reuse the cache lines that it has read.
    parallel_for(shape.y, [&](std::int64_t y) {
      for (std::int64_t z = 0; z < shape.z; ++z) {
        std::int64_t next = (z * shape.y + y) * shape.x * channels;
        for (std::int64_t x = 0; x < shape.x; ++x) {
          for (std::int64_t c = 0; c < channels; ++c) {
            values[next++] = source[((c * shape.x + x) * shape.y + y) * shape.z + z];
          }
        }
      }
    });
  });
  return image;
}

}  // namespace

OpenImage open_npy(const SharedFile& file) {
  const std::int64_t length_bytes = file->read_text(6, 1) == "\x01" ? 2 : 4;
  std::uint32_t length = 0;
  file->read(8, std::as_writable_bytes(std::span(&length, 1)).first(length_bytes));
  if (length > limits::header_bytes) file->refuse_as_damaged("its header is too long");
  const std::string header = file->read_text(8 + length_bytes, length);

  StoredArray array;
  const std::string_view code = entry(*file, header, "descr", '\'', '\'');
  if (!set_numpy_type(array, code)) {
    throw InputError("{} holds '{:.40}' values, not booleans, integers or floats", file->name(),
                     code);
  }
  OpenImage result;
  set_unnamed_axes(array, parse_axes(*file, entry(*file, header, "shape", '(', ')')), *file,
                   result);
  result.source = array_source(file, array, 8 + length_bytes + length);
  if (entry(*file, header, "fortran_order", ':', ',') == "True") {
    check_memory(std::format("reordering {}", file->name()),
                 2 * array.container().approximate_bytes(),
                 "Save it in C order, which is read in parts");
    result.source = from_fortran_order(result.source.read_all());
  }
  return result;
}

std::string npy_header(const ImageLayout& layout) {
  const StoredType stored = stored_type(layout.type);
  const std::string dictionary = std::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", stored.bits == 8 ? '|' : '<',
      layout.type == DataType::boolean ? "b1" : numpy_code(stored),
      join_numbers(unnamed_axes(layout), ", "));
  // This length holds any shape, and starts the values at a multiple of 64 bytes.
  constexpr int length = 182;
  const std::string version_and_length{1, 0, static_cast<char>(length), 0};
  return std::format("{}{}{:{}}\n", npy_signature, version_and_length, dictionary, length - 1);
}

}  // namespace lithify
