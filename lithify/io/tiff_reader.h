#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Stacks the pages that are like the largest one, leaving out previews.
OpenImage open_tiff(const SharedFile& file);

}  // namespace lithify
