#pragma once

#include <string_view>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"
#include "lithify/io/volume_frame.h"

namespace lithify {

bool begins_like_vti(std::string_view start);

/// Only with one array, appended and neither encoded nor compressed, as vti_frame writes it.
OpenImage open_vti(const SharedFile& file);

/// VTK's image data, with a point for each voxel.
VolumeFrame vti_frame(const ImageLayout& layout);

}  // namespace lithify
