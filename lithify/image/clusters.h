#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lithify/core/axis.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// A connected piece of the pore space.
struct PoreCluster {
  std::int64_t voxels = 0;
  ByAxis<bool> meets_first_face{};  ///< Never along z for sections.
  ByAxis<bool> meets_last_face{};

  bool spans(Axis axis) const { return meets_first_face[axis] && meets_last_face[axis]; }
};

/// The 6-connected clusters of a volume, or the 8-connected ones of each section, kept as runs
/// along x.
class PoreClusters {
 public:
  struct Run {
    std::int32_t begin = 0;
    std::int32_t end = 0;
    std::int64_t cluster = 0;  ///< An index into all().
  };

  PoreClusters(const PackedMask& pores, StackKind kind);

  const Shape& shape() const { return shape_; }

  /// In raster order of their first voxel, as SciPy numbers them.
  const std::vector<PoreCluster>& all() const { return clusters_; }

  std::span<const Run> row(std::int64_t z, std::int64_t y) const {
    const std::int64_t index = z * shape_.y + y;
    return {runs_.data() + row_starts_[index], runs_.data() + row_starts_[index + 1]};
  }

  /// Voxels in the clusters that join the two faces across `axis`.
  std::int64_t spanning_voxels(Axis axis) const;

 private:
  void find_runs(const PackedMask& pores);
  void number_clusters(StackKind kind);
  void describe_clusters(StackKind kind);

  Shape shape_;
  std::vector<Run> runs_;
  std::vector<std::int64_t> row_starts_;
  std::vector<PoreCluster> clusters_;
};

}  // namespace lithify
