#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lithify/core/units.h"
#include "lithify/io/tiff_handle.h"

namespace lithify {

/// What ImageJ or an instrument wrote about an image.
struct TiffMetadata {
  VoxelSize voxel_size{};
  std::int64_t data_bar_rows = 0;
  std::int64_t planes = 0;    ///< How many the file should hold; 0 if it does not say.
  std::int64_t channels = 1;  ///< Successive planes that make one slice.
  bool is_boolean = false;    ///< Bytes that were a mask when written.
  std::vector<std::string> notes{};
};

/// From the current page. Throws InputError for a stack whose pages are not slices and channels.
TiffMetadata read_tiff_metadata(const TiffHandle& tiff);

}  // namespace lithify
