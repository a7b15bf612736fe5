#pragma once

#include <string>
#include <string_view>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// Axes are (y, x), (z, y, x) or (z, y, x, channel); three axes ending in 3 or 4 are a colour
/// image. An array in Fortran order is read whole.
OpenImage open_npy(const SharedFile& file);

/// What precedes the values in a .npy file that open_npy reads with this shape and type.
std::string npy_header(const ImageLayout& layout);

}  // namespace lithify
