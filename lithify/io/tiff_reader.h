#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Stacks the pages as ImageJ's, OME's or tifffile's description orders them, or else those of the
/// format that has the most pixels. Previews are left out.
OpenImage open_tiff(const SharedFile& file);

}  // namespace lithify
