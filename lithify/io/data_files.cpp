#include "lithify/io/data_files.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "lithify/core/error.h"
#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/io/compressed_stream.h"
#include "lithify/io/limits.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

/// Empty unless the words are a pattern such as "slice%03d.raw" and a range that it can take.
std::vector<std::string> numbered_names(const std::vector<std::string>& words) {
  const std::string& pattern = words.front();
  const std::size_t percent = pattern.find('%');
  const std::size_t letter = pattern.find_first_not_of("0123456789", percent + 1);
  if (pattern.size() > 255 || letter == std::string::npos || pattern[letter] != 'd') return {};
  const std::string width = pattern.substr(percent + 1, letter - percent - 1);
  const auto first = parse_number<int>(words[1]);
  const auto last = parse_number<int>(words[2]);
  const std::int64_t step = words.size() > 3 ? parse_number<int>(words[3]).value_or(0) : 1;
  if (!first || !last || step == 0 || width.size() > 2) return {};
  const std::int64_t count = (std::int64_t{*last} - *first) / step + 1;
  if (count < 1 || count > limits::pages) return {};

  const int digits = width.starts_with('0') ? parse_number<int>(width).value_or(1) : 1;
  std::vector<std::string> names;
  names.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) {
    names.push_back(std::format("{}{:0{}}{}", pattern.substr(0, percent), *first + i * step,
                                std::max(digits, 1), pattern.substr(letter + 1)));
  }
  return names;
}

fs::path locate(const InputFile& header, const std::string& name) {
  const fs::path folder = fs::path(header.name()).parent_path();
  const fs::path base = fs::absolute(header.name()).parent_path().lexically_normal();
  const fs::path below = (base / name).lexically_normal().lexically_relative(base);
  if (below.empty() || *below.begin() == "..") {
    throw InputError(
        "{} takes its values from {:.200}, outside its own folder. Put that file beside it",
        header.name(), name);
  }
  const fs::path path = folder / below;
  if (std::error_code ignored; !fs::exists(path, ignored)) {
    throw InputError("{} takes its values from {:.200}, which does not exist", header.name(),
                     path.string());
  }
  return path;
}

/// Reads numbers with blanks or commas between them, or bytes as pairs of hexadecimal digits.
template <class Number>
void parse_values(const InputFile& file, std::string_view text, Encoding encoding,
                  std::span<Number> values) {
  constexpr std::string_view separators = " \t\r\n,";
  for (Number& value : values) {
    text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
    if (text.empty()) file.refuse_as_damaged("its values end too soon");
    const bool is_hex = encoding == Encoding::hex;
    const std::string_view word = text.substr(0, is_hex ? 2 : text.find_first_of(separators));
    const char* const end = std::to_address(word.end());
    std::from_chars_result result{};
    if constexpr (std::is_integral_v<Number>) {
      result = std::from_chars(std::to_address(word.begin()), end, value, is_hex ? 16 : 10);
    } else {
      result = std::from_chars(std::to_address(word.begin()), end, value);
    }
    if (result.ec != std::errc() || result.ptr != end || (is_hex && word.size() < 2)) {
      file.refuse_as_damaged(std::format("'{:.40}' is not a value of its type", word));
    }
    text.remove_prefix(word.size());
  }
}

ReadBytes text_reader(const InputFile& file, std::int64_t start, Encoding encoding,
                      const ImageLayout& layout) {
  const double bytes = layout.approximate_bytes();
  file.require_bytes(start, bytes / bytes_per_value(layout.type));
  check_memory(std::format("reading {} as text", file.name()), file.size() + bytes);
  const std::string text = file.read_text(start, file.size() - start);
  Image image(layout);
  if (encoding == Encoding::hex) {
    parse_values(
        file, text, encoding,
        std::span(reinterpret_cast<std::uint8_t*>(image.bytes().data()), image.bytes().size()));
  } else {
    image.visit([&](auto values) { parse_values(file, text, encoding, values); });
  }
  return [image](std::int64_t offset, std::span<std::byte> part) {
    std::ranges::copy(image.bytes().subspan(offset, part.size()), part.begin());
  };
}

/// Of one file, which holds an image of `layout`.
ReadBytes file_reader(const SharedFile& file, const DataPlace& place, const ImageLayout& layout,
                      std::vector<std::string>& notes) {
  const std::int64_t size = layout.shape.z * layout.bytes_per_slice();
  LineReader lines(*file, place.start);
  for (std::int64_t i = 0; i < place.line_skip; ++i) {
    if (!lines.next()) file->refuse_as_damaged("it ends within the lines to be skipped");
  }
  std::int64_t start = lines.offset();
  if (place.encoding == Encoding::deflate || place.encoding == Encoding::bzip2) {
    return unpacking_reader(
        file, place.encoding == Encoding::bzip2 ? Compression::bzip2 : Compression::deflate, start,
        place.byte_skip, size);
  }
  start += std::max<std::int64_t>(place.byte_skip, 0);
  if (place.encoding != Encoding::raw) return text_reader(*file, start, place.encoding, layout);

  file->require_bytes(start, size);
  const std::int64_t surplus = file->size() - start - size;
  if (place.byte_skip < 0) {
    start += surplus;
  } else if (surplus > 2) {  // Editors add a line end.
    notes.push_back(
        std::format("{} has {} bytes more than the header describes. Is the header right?",
                    file->name(), surplus));
  }
  return [file, start](std::int64_t offset, std::span<std::byte> bytes) {
    file->read(start + offset, bytes);
  };
}

/// Opens each file only while it is read, since there may be thousands.
ReadBytes series_reader(const std::vector<fs::path>& paths, const DataPlace& place,
                        const ImageLayout& layout) {
  const std::int64_t size = layout.shape.z * layout.bytes_per_slice();
  return [=](std::int64_t offset, std::span<std::byte> bytes) {
    const std::int64_t end = offset + std::ssize(bytes);
    parallel_for(divide_up(end, size) - offset / size, [&](std::int64_t i) {
      const std::int64_t number = offset / size + i;
      const Range part{std::max(offset, number * size), std::min(end, (number + 1) * size)};
      std::vector<std::string> repeated_notes;
      file_reader(std::make_shared<const InputFile>(paths[number]), place, layout, repeated_notes)(
          part.begin - number * size, bytes.subspan(part.begin - offset, part.size()));
    });
  };
}

}  // namespace

std::vector<std::string> data_file_names(const HeaderFields& fields, std::string_view field,
                                         LineReader& lines) {
  const std::vector<std::string> words = split_words(fields.text(field));
  std::vector<std::string> names;
  if (words.size() >= 3 && words.front().find('%') != std::string::npos) {
    names = numbered_names(words);
  } else if (!words.empty()) {
    names = words.front() == "LIST" ? lines.rest() : std::vector{fields.text(field)};
  }
  if (names.empty()) fields.refuse(field);
  return names;
}

void open_data(const SharedFile& header, StoredArray array, const DataPlace& place,
               OpenImage& image) {
  if (place.encoding == Encoding::text) {
    array.order = std::endian::native;
    if (array.type.kind != NumberKind::floating_point)
      array.type.bits = std::min(array.type.bits, 32);
  }
  ImageLayout layout = array.container();
  header->require_within_limits(layout);
  const std::int64_t files = std::max<std::int64_t>(std::ssize(place.names), 1);
  if (layout.shape.z % files != 0) {
    throw InputError("{} names {} files for {} slices", header->name(), files, layout.shape.z);
  }
  layout.shape.z /= files;

  for (const std::string& name : place.names) image.data_files.push_back(locate(*header, name));
  // One small file, named again and again, could stand for terabytes.
  if (std::set(image.data_files.begin(), image.data_files.end()).size() < place.names.size()) {
    throw InputError("{} names the same file for several slices", header->name());
  }
  const SharedFile first =
      place.names.empty() ? header : std::make_shared<const InputFile>(image.data_files.front());
  const ReadBytes read = file_reader(first, place, layout, image.notes);
  image.source = array_source(header, array,
                              files == 1 ? read : series_reader(image.data_files, place, layout));
}

}  // namespace lithify
