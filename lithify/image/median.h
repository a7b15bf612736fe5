#pragma once

#include "lithify/core/image.h"

namespace lithify {

/// The median of each channel over a ball: the offsets with dz² + dy² + dx² <= radius². Edges are
/// replicated. A radius of 1 has 7 voxels, and 1.75 is the 3 x 3 x 3 cube.
///
/// Returns only `slices`, and reads only those within the radius of them, so a volume can be
/// filtered in overlapping parts. Throws InputError for NaN or infinite values, and unless the
/// radius is from 0 to largest_median_radius.
Image median_filter(const Image& image, double radius, Range slices);

inline Image median_filter(const Image& image, double radius) {
  return median_filter(image, radius, {0, image.shape().z});
}

inline constexpr double largest_median_radius = 32;

}  // namespace lithify
