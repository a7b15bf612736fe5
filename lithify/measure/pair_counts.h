#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

struct AxisCounts {
  std::vector<std::int64_t> pairs{};  ///< Of pore voxels, by lag from 0. None along z for sections.
  std::int64_t on_faces = 0;          ///< Pore voxels in the first layer plus those in the last.

  /// Only where the sample is not the whole box: all its pairs by lag, and its solid ones at lag 1.
  std::vector<std::int64_t> sample_pairs{};
  std::int64_t solid_neighbours = 0;
};

/// What porosity, correlation, chord length and phase changes are computed from.
struct PairCounts {
  Shape shape{};
  std::int64_t pores = 0;
  AxisCounts z{};
  AxisCounts y{};
  AxisCounts x{};
};

/// Counts them in a mask that comes slab by slab, keeping only the slabs that pairs can still
/// reach.
class PairCounter {
 public:
  /// Lags end at `max_lag` or at the longest that an axis has.
  PairCounter(const Shape& shape, StackKind kind, std::int64_t max_lag);

  /// The slices that follow those added so far.
  void add(const PackedMask& slab);

  /// Complete once every slice has been added.
  const PairCounts& counts() const { return counts_; }

 private:
  struct Slab {
    PackedMask pores;
    std::int64_t z;
  };

  void add_along_z(const PackedMask& slab);

  PairCounts counts_;
  std::deque<Slab> within_reach_;
  std::int64_t next_z_ = 0;
};

/// The counts within a sample that is not the whole box, from those of its pores, of all of it, and
/// of its solid, which need only lag 1.
PairCounts within_sample(PairCounts pores, const PairCounts& sample, const PairCounts& solid);

}  // namespace lithify
