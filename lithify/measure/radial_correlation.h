#pragma once

#include <cstdint>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// The two-point correlation averaged over all directions; for sections, those in their plane.
struct RadialCorrelation {
  /// The mean length of the lags behind each probability: from 0, in steps of about the shortest
  /// voxel edge.
  std::vector<double> distance{};
  std::vector<double> probability{};  ///< That both voxels of a pair are pore.
};

/// At each distance, counts all pairs at the whole-voxel lags nearest to 75 evenly spread
/// directions (32 in a plane). Pairs do not wrap round the faces. Lags beyond half the image along
/// an axis are left out, and the curve ends after `max_lag` steps or where none is left.
RadialCorrelation radial_correlation(const PackedMask& pores, StackKind kind,
                                     const Spacing& spacing, std::int64_t max_lag,
                                     const Monitor& monitor = {});

}  // namespace lithify
