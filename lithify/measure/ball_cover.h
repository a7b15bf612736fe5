#pragma once

#include <string>

#include "lithify/measure/inscribed_balls.h"
#include "lithify/measure/size_distribution.h"

namespace lithify {

/// Gives each pore voxel the highest level among the balls that hold it, and counts the voxels at
/// each. Those left at level 0 are not listed. Reports its progress as `stage`.
SizeDistribution ball_cover(const PackedMask& pores, const InscribedBalls& balls,
                            const std::string& stage, const Monitor& monitor);

}  // namespace lithify
