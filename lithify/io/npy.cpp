// NumPy's format: a signature, a version, a length, a Python dictionary as text, then the values.

#include "lithify/io/npy.h"

#include <algorithm>
#include <array>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/core/text.h"
#include "lithify/io/stored_type.h"

namespace lithify {
namespace {

/// NumPy's letters, in the order of NumberKind.
constexpr std::string_view kind_letters = "uif";

bool looks_like_colour(std::int64_t last_axis) { return last_axis == 3 || last_axis == 4; }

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
  std::vector<std::int64_t> axes;
  for (const std::string_view part : split(text, ',')) {
    if (trim(part).empty()) continue;
    const auto length = parse_number<std::int64_t>(trim(part));
    if (!length || *length < 0) file.refuse_as_damaged("its shape is not a list of lengths");
    axes.push_back(*length);
  }
  if (axes.size() < 2 || axes.size() > 4) {
    throw InputError("{} has the shape ({}), but an image has 2 to 4 axes", file.name(), text);
  }
  return axes;
}

/// From a code such as "<u2". Its bits are 0 if it is not a real number.
StoredType parse_type(std::string_view code) {
  if (code == "|b1") return stored_type(DataType::boolean);
  const std::size_t kind = code.size() == 3 ? kind_letters.find(code[1]) : std::string_view::npos;
  if (kind == std::string_view::npos) return {.bits = 0};
  const int bytes = parse_number<int>(code.substr(2)).value_or(0);
  return {static_cast<NumberKind>(kind), bytes % 2 == 0 || bytes == 1 ? 8 * bytes : 0};
}

/// NumPy takes any byte but 0 as True.
Image as_booleans(Image bytes) {
  for (std::uint8_t& value : bytes.values<std::uint8_t>()) value = std::min<std::uint8_t>(value, 1);
  return bytes.viewed_as(DataType::boolean);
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
  const std::string header = file->read_text(8 + length_bytes, length);

  const std::string_view code = entry(*file, header, "descr", '\'', '\'');
  const StoredType stored = parse_type(code);
  const auto type = container_type(stored);
  if (!type) {
    throw InputError("{} holds '{}' values, not booleans, integers or floats", file->name(), code);
  }

  OpenImage result;
  auto axes = parse_axes(*file, entry(*file, header, "shape", '(', ')'));
  if (axes.size() == 3 && looks_like_colour(axes[2])) {
    result.notes.push_back(std::format("the last axis, of length {}, is taken as colour", axes[2]));
    result.has_alpha = axes[2] == 4 && type == DataType::uint8;
    axes.insert(axes.begin(), 1);
  }
  if (axes.size() == 2) axes.insert(axes.begin(), 1);
  axes.resize(4, 1);

  const ImageLayout layout{
      .shape = {axes[0], axes[1], axes[2]}, .channels = axes[3], .type = *type};
  ImageSource source = plain_source(file, 8 + length_bytes + length, layout,
                                    code[0] == '>' ? std::endian::big : std::endian::little);
  if (code == "|b1") source = source.map(as_booleans);
  if (entry(*file, header, "fortran_order", ':', ',') == "True") {
    check_memory(std::format("reordering {}", file->name()), 2 * layout.approximate_bytes(),
                 "Save it in C order, which is read in parts");
    source = from_fortran_order(source.read_all());
  }
  result.source = source.map([file, stored](const Image& slab) {
    return values_from_container(slab, stored, file->name());
  });
  return result;
}

std::string npy_header(const ImageLayout& layout) {
  const auto [kind, bits] = stored_type(layout.type);
  const char letter = layout.type == DataType::boolean ? 'b' : kind_letters[static_cast<int>(kind)];
  const auto [z, y, x] = layout.shape;
  std::string axes = std::format("{}, {}", y, x);
  if (layout.channels > 1 || (z > 1 && looks_like_colour(x))) {
    axes = std::format("{}, {}, {}", z, axes, layout.channels);
  } else if (z > 1) {
    axes = std::format("{}, {}", z, axes);
  }
  const std::string dictionary =
      std::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  bits == 8 ? '|' : '<', letter, bits / 8, axes);
  // This length holds any shape, and starts the values at a multiple of 64 bytes.
  constexpr int length = 182;
  const std::string version_and_length{1, 0, static_cast<char>(length), 0};
  return std::format("{}{}{:{}}\n", npy_signature, version_and_length, dictionary, length - 1);
}

}  // namespace lithify
