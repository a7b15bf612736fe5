#pragma once

#include <string>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

OpenImage open_png(const SharedFile& file);

/// The contents of a PNG file. Throws InputError unless the image is 2D and either gray or RGB of
/// 8 or 16 bits, or a mask, which takes one bit.
std::string encode_png(const Image& image);

}  // namespace lithify
