#pragma once

#include <cstdint>
#include <optional>

#include "lithify/image/sample_mask.h"
#include "lithify/measure/minkowski.h"
#include "lithify/measure/pair_counts.h"

namespace lithify {

/// Counts the cells and the pairs of a mask that comes slab by slab, within the sample only.
class PoreCounter {
 public:
  PoreCounter(const Shape& shape, StackKind kind, std::int64_t max_lag,
              std::optional<SampleMask> inside);

  /// The slices from `z` on, which follow those added so far.
  void add(const Mask& pores, std::int64_t z);

  const CellCounts& cells() const { return cells_.counts(); }
  PairCounts pairs() const;

 private:
  std::optional<SampleMask> inside_;
  CellCounter cells_;
  PairCounter pore_pairs_, sample_pairs_, solid_pairs_;
};

}  // namespace lithify
