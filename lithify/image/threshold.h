#pragma once

#include "lithify/core/image_source.h"
#include "lithify/image/mask.h"

namespace lithify {

/// Otsu's threshold over all channels, as scikit-image computes it: the dark class is the values at
/// or below it. Integers have a bin each; floats, and integers that span over 65536 values, have
/// 256 bins, and if the one after the cut is empty, the threshold is its middle. NaN and infinities
/// are left out. Throws InputError if nothing else remains.
double otsu_threshold(const ImageSource& source, const Monitor& monitor = {});

/// Marks the values from `low` to `high`, both included, of an image with one channel.
Mask mask_between(const Image& image, double low, double high);

}  // namespace lithify
