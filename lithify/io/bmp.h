#pragma once

#include <string_view>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

bool begins_like_bmp(std::string_view start);

/// Gives indices with their palette, RGB, or RGBA if the header has a mask for alpha.
OpenImage open_bmp(const SharedFile& file);

}  // namespace lithify
