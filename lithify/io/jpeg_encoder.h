#pragma once

#include <string>

#include "lithify/core/image.h"

namespace lithify {

/// The contents of a JPEG file, for display. The image is 2D, and 8-bit gray or RGB.
std::string encode_jpeg(const Image& image);

}  // namespace lithify
