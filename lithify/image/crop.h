#pragma once

#include "lithify/core/image_source.h"
#include "lithify/core/region.h"

namespace lithify {

/// The part of the image in `region`; whole slices share their values with it. Throws InputError
/// if the region reaches outside.
Image crop(const Image& image, const Region& region);
ImageSource crop(const ImageSource& source, const Region& region);

}  // namespace lithify
