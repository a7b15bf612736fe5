#pragma once

#include <cstdint>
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

  bool operator==(const PageFormat&) const = default;
};

struct TiffPage {
  std::uint64_t offset = 0;  ///< Of its directory in the file.
  PageFormat format{};
  std::int64_t blocks = 0;  ///< Strips or tiles, which can be decoded independently.
  bool is_preview = false;  ///< Marked as a reduced copy or as a transparency mask.
};

TiffPage describe_current_page(const TiffHandle& tiff);

/// Decodes pages of one format into `image`, in parallel. Its channels are the samples of one page
/// or of several successive ones, and its type is their container_type.
void decode_pages(const InputFile& file, std::span<const TiffPage> pages, Image& image);

}  // namespace lithify
