#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Gives 8-bit gray or RGB.
ImageFile read_jpeg(const InputFile& file);

}  // namespace lithify
