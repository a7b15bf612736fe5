#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/core/monitor.h"

namespace lithify {

/// One level of groups. Each point belongs to the cell of the nearest centre, and each group is one
/// cell or several.
struct Grouping {
  Points centres;
  Labels group_of_cell;

  std::int64_t groups() const { return group_count(group_of_cell); }
};

struct GroupingTrial {
  Grouping grouping;
  bool separated = false;  ///< Gaps lie between the groups. Otherwise they divide a continuum.
  double silhouette = 0;
  double agreement = 0;  ///< Mean adjusted Rand index with the groups found in subsamples.
  double smallest = 0;   ///< Rows in the smallest group.
};

struct GroupingTrials {
  std::vector<GroupingTrial> trials;
  std::optional<std::int64_t> sampled_rows{};  ///< Set if they were made on a sample this large.
};

/// The best grouping into each of the given numbers of groups, leaving out numbers above the count
/// of distinct points.
GroupingTrials try_groupings(const Points& points, Indices counts, RandomKey key,
                             const Monitor& monitor = {});

/// Lets the cells settle on these points, and returns each point's group. None is empty.
Labels group_points(const Points& points, const Grouping& grouping);

/// Groups other points from scratch, with as many cells and groups as `pattern` if they suffice.
Labels group_like(const Points& points, const Grouping& pattern);

/// The points for one round of resampling: four fifths of the rows, and at most a few thousand.
Subset resample(const Points& points, RandomKey key);

}  // namespace lithify
