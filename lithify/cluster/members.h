#pragma once

#include <cstdint>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/cluster/tree.h"
#include "lithify/core/shape.h"

namespace lithify {

/// Finds the points under any node of a tree without walking it.
class Members {
 public:
  Members(const Tree& tree, const Labels& leaf_of_point, const Numbers& weights);

  std::int64_t rows(std::int64_t node) const { return rows_[node].size(); }

  /// The points of evenly spaced rows under the node, or of all if there are at most `count`.
  /// A point that stands for many rows may come several times.
  Indices sample(std::int64_t node, std::int64_t count) const;

 private:
  std::vector<Range> rows_;  ///< Each node's stretch of `points_`.
  std::vector<std::int32_t> points_;
};

}  // namespace lithify
