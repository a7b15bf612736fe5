#pragma once

#include <cstdint>

#include "lithify/core/image.h"

namespace lithify {

inline constexpr std::int64_t most_smoothing_passes = 32;

/// Blurs each slice of an image with one channel as `passes` of the filter [1 2 1] / 4 along both
/// axes would: nearly a Gaussian of variance passes / 2. Edges are replicated, and the values are
/// rounded to the same type. Throws InputError unless passes is from 0 to most_smoothing_passes.
Image smooth(const Image& image, std::int64_t passes);

/// The factor by which that reduces the deviation of white noise.
double noise_left_by_smoothing(std::int64_t passes);

}  // namespace lithify
