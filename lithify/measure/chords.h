#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lithify/core/axis.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// The runs of pore voxels along one axis. Index i of each list stands for a length of i steps.
struct AxisChords {
  double step = 1;  ///< The voxel's edge along this axis.
  /// How many chords have each length, up to the longest. Those that a face cuts are left out,
  /// since their length is unknown.
  std::vector<std::int64_t> counts{};
  std::int64_t cut = 0;  ///< How many are left out.
  /// Porosity over half the phase changes per length. This takes in the cut chords too, and so is
  /// not biased towards short ones. NaN without a phase change.
  double mean = 0;
  /// The share of pairs of voxels i steps apart that are pore, with only pore between them. It
  /// starts at the porosity, and ends at `max_lag` or at the longest lag that the axis has.
  std::vector<double> lineal_path{};

  /// `counts` over their sum.
  std::vector<double> shares() const;
};

/// Empty along z for sections.
using Chords = ByAxis<std::optional<AxisChords>>;

Chords chords(const PackedMask& pores, StackKind kind, const Spacing& spacing,
              std::int64_t max_lag);

}  // namespace lithify
