#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Stacks the pages that are like the largest one, leaving out previews.
ImageFile read_tiff(const InputFile& file);

}  // namespace lithify
