#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/cluster/tree.h"
#include "lithify/core/monitor.h"

namespace lithify {

/// The silhouette of the top level against its number of clusters.
struct SilhouetteCurve {
  Indices clusters{};  ///< From 2 upwards.
  Numbers scores{};
  std::optional<std::int64_t> sampled_rows{};  ///< Empty if the scores are exact.
};

struct Hierarchy {
  Tree tree;
  Cut super_clusters{};
  Cut types{};  ///< The super-clusters, some of them split further.
  SilhouetteCurve curve{};
  double linkage_seconds = 0;
  double curve_seconds = 0;

  /// Builds a tree from some of the points in the same way, to see which clusters come back.
  std::function<Tree(const Subset&)> rebuild{};
};

/// Pasini et al. (2019): one Ward tree, cut into `count` super-clusters or by the paper's rule.
/// `count` must not exceed the number of points.
Hierarchy paper_hierarchy(const Points& points, std::optional<std::int64_t> count,
                          std::uint64_t seed, const Monitor& monitor);

/// Refined groups (see grouping.h), each with a Ward tree of its own. Without a `count`, the
/// paper's rule chooses among the numbers of super-clusters that survive resampling, and each is
/// divided again if that survives too.
Hierarchy tuned_hierarchy(const Points& points, std::optional<std::int64_t> count,
                          std::uint64_t seed, const Monitor& monitor);

}  // namespace lithify
