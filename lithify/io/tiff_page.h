#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "lithify/core/image.h"
#include "lithify/io/stored_type.h"
#include "lithify/io/tiff_handle.h"

namespace lithify {

/// What the pages of one stack have in common.
struct PageFormat {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t samples = 1;  ///< Values in a pixel.
  StoredType stored{};
  bool becomes_rgb = false;  ///< It is CMYK, Lab or the like, and the rest describes the RGB.

  /// The stored type, with integers widened to 8, 16, 32 or 64 bits.
  StoredType unpacked() const;
  std::int64_t row_bytes() const { return divide_up(width * samples * stored.bits, 8); }
  std::int64_t bytes() const { return height * row_bytes(); }
  bool operator==(const PageFormat&) const = default;
};

struct TiffPage {
  std::uint64_t offset = 0;  ///< Of its directory in the file.
  PageFormat format{};
  std::int64_t blocks = 0;  ///< Parts that can be decoded independently, such as strips or tiles.
  /// Where its rows start, if they are one block in the file that needs no decoding.
  std::optional<std::int64_t> plain_offset{};
  std::endian byte_order = std::endian::little;
  bool is_preview = false;  ///< Marked as a reduced copy or as a transparency mask.
};

/// Throws InputError for a size beyond the limits.
TiffPage describe_current_page(const TiffHandle& tiff);

/// Throws InputError if the current page's compression or colours cannot be read.
void check_decodable(const TiffHandle& tiff, const PageFormat& format);

/// Decodes pages of one format into `image`, in parallel. Its channels are the samples of one page
/// or of several successive ones, and its type is the container_type of their unpacked one.
void decode_pages(const InputFile& file, std::span<const TiffPage> pages, Image& image);

}  // namespace lithify
