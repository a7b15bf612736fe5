#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Gives 8-bit gray or RGB.
OpenImage open_jpeg(const SharedFile& file);

}  // namespace lithify
