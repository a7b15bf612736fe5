#pragma once

#include <cstdint>
#include <span>

#include "lithify/core/image.h"
#include "lithify/core/random.h"

namespace lithify {

/// The standard deviation of the white noise in one channel, from the median size of the finest
/// diagonal detail, which edges hardly touch (Donoho and Johnstone, 1994). 0 for labels.
double noise_deviation(std::span<const Image> images, std::int64_t channel);

/// Replaces the noise in a float32 slice with new noise of the same strength. Where the slice
/// varies by much more than its channel's `deviations`, as at an edge, it stays as it is.
void renew_noise(Image slice, std::span<const double> deviations, RandomKey key);

}  // namespace lithify
