#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/cluster/strips.h"

namespace lithify {

/// Finds the clusters that are cheapest for a cluster to merge with, by Ward's cost
/// `squared distance / (1/2m + 1/2n)` for weights m and n. It works in single precision, and says
/// how far that can be trusted. It prunes best when the axes are principal components.
class WardIndex {
 public:
  struct Neighbours {
    std::vector<std::int32_t> clusters;
    double bound = 0;  ///< The exact cost of merging with any cluster not listed is at least this.
  };

  /// Indexes the clusters `members` of `clusters`, which must outlive it.
  WardIndex(const Points& clusters, std::vector<std::int32_t> members);

  /// The clusters first indexed, with neighbours in space close together.
  const std::vector<std::int32_t>& members() const { return members_; }

  /// Takes note that `kept` has moved and grown by absorbing `absorbed`.
  void merge(std::int32_t kept, std::int32_t absorbed);

  /// Up to `count` neighbours of each query. Queries that lie close together share the work.
  std::vector<Neighbours> search(std::span<const std::int32_t> queries, std::int64_t count) const;

 private:
  struct Node {
    Range slots;
    std::int64_t right = 0;  ///< The left child is the next node. A leaf has neither.
    float largest_scale = 0;
  };
  class Search;

  void build();
  std::int64_t divide(Range slots);
  void place(std::int32_t cluster);
  void cover(std::int64_t node, std::span<const double> point);
  std::span<float> box(std::int64_t node) { return {&boxes_[2 * node * padded_], 2 * padded_}; }

  const Points* clusters_;
  std::size_t padded_;  ///< Coordinates in a box's corner.
  std::vector<std::int32_t> members_;
  std::vector<std::int32_t> slot_of_;
  PointStrips strips_;
  std::vector<float> scales_;  ///< 1/2n for each slot; NaN, which matches nothing, if it is empty.
  std::vector<Node> nodes_;
  std::vector<float> boxes_;
};

}  // namespace lithify
