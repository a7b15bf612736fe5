#include "lithify/io/bmp.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "lithify/core/error.h"
#include "lithify/core/memory.h"
#include "lithify/io/module.h"
#include "lithify/io/modules/bmp_library.h"

namespace lithify {
namespace {

/// The offsets of the header's fields that FreeImage does not pass on.
enum class Field { header_size = 14, width = 18, compression = 30, colours_used = 46, masks = 54 };

constexpr std::uint32_t shortest_header = 12;  // OS/2's, which has none of the later fields.

const BmpLibrary& library() {
  static const auto& loaded = load_module<BmpLibrary>("bmp", "lithify_bmp");
  return loaded;
}

/// 0 if the file ends before it.
std::uint32_t read_field(std::string_view start, Field field, std::size_t index = 0) {
  const std::size_t offset = static_cast<std::size_t>(field) + 4 * index;
  std::uint32_t value = 0;
  if (offset + 4 <= start.size()) std::memcpy(&value, &start[offset], 4);
  return value;
}

BmpLibrary::Header read_header(const InputFile& file, std::string_view start) {
  const auto header = library().read_header(start);
  if (!header) file.refuse_as_damaged("its header is not valid");
  // FreeImage reports a negative width as positive, but decodes with it as it is.
  if (read_field(start, Field::header_size) != shortest_header &&
      static_cast<std::int32_t>(read_field(start, Field::width)) < 0) {
    file.refuse_as_damaged("its width is negative");
  }
  return *header;
}

/// Where red, green, blue and any alpha are in a pixel of 32 bits with masks.
std::vector<int> masked_bytes(const InputFile& file, std::string_view start) {
  const bool has_alpha_mask =
      read_field(start, Field::header_size) >= 56 && read_field(start, Field::masks, 3) != 0;
  std::vector<int> bytes(has_alpha_mask ? 4 : 3);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::uint32_t mask = read_field(start, Field::masks, i);
    bytes[i] = std::countr_zero(mask) / 8;
    if (mask == 0 || mask != 0xffU << 8 * bytes[i]) {
      throw InputError("{} is a BMP whose channels are not bytes. Save it as PNG", file.name());
    }
  }
  return bytes;
}

}  // namespace

bool begins_like_bmp(std::string_view start) {
  constexpr std::array<std::uint32_t, 7> sizes{shortest_header, 40, 52, 56, 64, 108, 124};
  return start.starts_with("BM") &&
         std::ranges::count(sizes, read_field(start, Field::header_size)) > 0;
}

OpenImage open_bmp(const SharedFile& file) {
  const std::string start = file->read_text(0, std::min<std::int64_t>(file->size(), 2048));
  const auto [height, width, bits, palette] = read_header(*file, start);
  const bool is_short = read_field(start, Field::header_size) == shortest_header;
  const std::uint32_t compression = is_short ? 0 : read_field(start, Field::compression);
  const bool has_runs = (compression == 1 && bits == 8) || (compression == 2 && bits == 4);
  const bool has_masks = compression == 3 && (bits == 16 || bits == 32);
  if (compression != 0 && !has_runs && !has_masks) {
    throw InputError("{} is a BMP with the compression {}. Save it as PNG", file->name(),
                     compression);
  }
  if (!has_runs) file->require_bytes(0, static_cast<double>(height) * width * bits / 8);
  // FreeImage counts pixels, and the steps of runs, in 32 bits.
  if (static_cast<double>(height) * width * std::max<std::int64_t>(bits, 8) / 8 > 2e9 ||
      (has_runs && file->size() > 16'000'000)) {
    throw InputError("{} is a BMP beyond the limit of 2 GB, or of 16 MB if compressed",
                     file->name());
  }

  std::vector<int> bytes = bits <= 8 ? std::vector{0} : std::vector{2, 1, 0};
  if (has_masks && bits == 32) bytes = masked_bytes(*file, start);
  OpenImage image;
  image.has_alpha = bytes.size() == 4;
  image.is_bitmap = palette == Palette{{0, 0, 0}, {255, 255, 255}};
  if (!image.is_bitmap) image.palette = palette;
  const std::size_t used = is_short ? 0 : read_field(start, Field::colours_used);
  if (used > 0 && used < image.palette.size()) image.palette.resize(used);

  const ImageLayout layout{.shape = {1, height, width},
                           .channels = std::ssize(bytes),
                           .type = image.is_bitmap ? DataType::boolean : DataType::uint8};
  image.source = file_source(file, layout, [file, start, bytes](Range /*slices*/, Image& pixels) {
    check_memory(std::format("decoding {}", file->name()),
                 file->size() + pixels.layout().approximate_bytes());
    const std::string contents = file->read_text(0, file->size());
    if (!contents.starts_with(start)) file->refuse_as_damaged("it changed while being read");
    if (!library().decode(contents, bytes, pixels.values<std::uint8_t>())) {
      file->refuse_as_damaged("its pixels cannot be decoded");
    }
  });
  return image;
}

}  // namespace lithify
