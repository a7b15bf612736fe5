#pragma once

#include <cstdint>
#include <span>

#include "lithify/core/image.h"

namespace lithify {

struct Offset {
  std::int64_t z = 0;
  std::int64_t y = 0;  ///< z and y are not negative.
  std::int64_t x = 0;
};

/// Half the mean squared difference between voxels `offset` apart, in units of each channel's
/// variance and averaged over the channels: 0 where they are equal, 1 where they are unrelated.
/// For two values it is proportional to the phase changes. NaN if no image is large enough.
double variogram(std::span<const Image> images, const Offset& offset,
                 std::span<const double> deviations);

/// The mean of the variogram along y and along x.
double in_plane_variogram(std::span<const Image> images, std::int64_t lag,
                          std::span<const double> deviations);

/// The distance in the plane, in pixels, at which the correlation has fallen to 1/e of that between
/// neighbours, which leaves out detector noise. At most half the shortest side.
double correlation_length(std::span<const Image> images, std::span<const double> deviations);

}  // namespace lithify
