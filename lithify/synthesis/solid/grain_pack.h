#pragma once

#include <vector>

#include "lithify/core/random.h"
#include "lithify/synthesis/solid/ruler.h"

namespace lithify::solid {

/// Lengths are in cells of the pack's lattice.
struct Grain {
  ByAxis<std::int64_t> voxel;  ///< That its centre lies in,
  ByAxis<float> offset;        ///< and how far beyond its corner, in voxels.
  ByAxis<float> normal;        ///< Its short axis.
  float radius = 0;
  float label = 0;  ///< A random number of unit variance, such as for its mineral.
};

/// No grain is larger, and none tells of a voxel further from its surface.
inline constexpr float largest_grain_radius = 0.62F;
inline constexpr float grain_reach = 0.66F;

/// The grains of an endless pack that can reach a box, always in the same order. Each cell has one,
/// pushed away from its neighbours and grown until it about touches them.
std::vector<Grain> pack_grains(const ByAxis<Ruler>& rulers, const Box& box, RandomKey key);

}  // namespace lithify::solid
