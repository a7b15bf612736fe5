#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"
#include "lithify/measure/pair_counts.h"

namespace lithify {

/// Each measure here takes a whole mask, or the counts of a PairCounter that goes up to this lag,
/// for a correlation that ends at `max_lag`. Throws InputError if that is negative.
std::int64_t longest_lag_needed(std::int64_t max_lag);

/// The share of voxels that are pore.
double porosity(const PairCounts& counts);
double porosity(const PackedMask& pores);

/// For each lag from 0, the share of the pairs of voxels that far apart along an axis in which
/// both are pore. Pairs do not wrap round the faces.
struct TwoPointCorrelation {
  std::vector<double> z{};  ///< Empty for sections.
  std::vector<double> y{};
  std::vector<double> x{};
};

/// Each curve ends at `max_lag` or at the longest lag that its axis has.
TwoPointCorrelation two_point_correlation(const PairCounts& counts, std::int64_t max_lag);
TwoPointCorrelation two_point_correlation(const PackedMask& pores, StackKind kind,
                                          std::int64_t max_lag);

/// The mean pore chord as RockFlow estimates it: the porosity over minus the slope of the
/// least-squares line through (0, porosity) at lags 0 to 4 of the correlation, averaged over the
/// axes that are at least 5 voxels long. NaN if the correlation does not fall, as without pores.
double chord_length(const PairCounts& counts, const Spacing& spacing = {});
double chord_length(const PackedMask& pores, StackKind kind, const Spacing& spacing = {});

/// The share of pairs of neighbours along each axis in which one is pore and the other solid.
/// Empty along z for sections, and along an axis of one voxel.
struct PhaseChanges {
  std::optional<double> z{};
  std::optional<double> y{};
  std::optional<double> x{};
};

PhaseChanges phase_changes(const PairCounts& counts);
PhaseChanges phase_changes(const PackedMask& pores, StackKind kind);

}  // namespace lithify
