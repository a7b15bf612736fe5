#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Gives gray or RGB, as uint16 if the file has over 8 bits.
OpenImage open_jpeg(const SharedFile& file);

}  // namespace lithify
