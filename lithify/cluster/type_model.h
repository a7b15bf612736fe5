#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lithify/cluster/hierarchy.h"
#include "lithify/cluster/points.h"
#include "lithify/cluster/scaling.h"
#include "lithify/cluster/tree.h"

namespace lithify {

/// All that is needed to give pores their types, and to change the cut without clustering again:
/// the top few hundred nodes of the tree.
struct TypeModel {
  Scaling scaling{};
  Tree tree{};
  std::int64_t deepest_single_cut =
      1;          ///< Up to this size, a single cut is that of the whole tree.
  Texts names{};  ///< For each node.

  /// For each node, how well it comes back when subsamples are clustered: the mean Jaccard index
  /// with its best match (Hennig, 2007). Empty if no subsample held any of its pores.
  std::vector<std::optional<double>> stability{};

  Cut super_clusters{};
  Cut types{};  ///< In the order of the tree.
  SilhouetteCurve curve{};

  /// A pore goes to the leaf with the nearest of these centres, in scaled attributes, unless the
  /// hash of its attributes is among the exceptions. Those make a replay exact.
  Points centres{};
  std::map<std::uint64_t, std::int32_t> exceptions{};
};

/// The leaf of each point, given before and after scaling.
Labels assign_leaves(const TypeModel& model, const Points& raw, const Points& scaled);

/// Sets the centres and the exceptions so that assign_leaves() gives these points these leaves.
void remember_leaves(TypeModel& model, const Points& raw, const Points& scaled,
                     const Labels& leaves);

/// The super-clusters, with any that were folded together replaced by the type that they became.
Cut top_level(const TypeModel& model);

}  // namespace lithify
