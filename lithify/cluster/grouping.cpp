// Most rocks hold a continuum of pores. Ward's greedy merges then end differently whenever a few
// pores change, although the best division, the one of least scatter, hardly moves. So cuts of
// several subsamples' Ward trees are each refined, and the one of least scatter is kept.
//
// Least scatter errs the other way where there are real groups of unequal size: it halves a large
// diffuse group and joins two small tight ones. So slightly finer divisions are tried too, with
// their closest cells linked. If that leaves gaps between all the groups, those groups are kept.

#include "lithify/cluster/grouping.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "lithify/cluster/agreement.h"
#include "lithify/cluster/refine.h"
#include "lithify/cluster/silhouette.h"
#include "lithify/cluster/ward.h"
#include "lithify/core/disjoint_sets.h"
#include "lithify/core/monitored_blocks.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

constexpr std::int64_t trial_rows = 8000;
constexpr std::int64_t resample_rows = 2500;
constexpr std::int64_t resamples = 8;
constexpr std::int64_t starts_refined = 3;
constexpr std::int64_t most_spare_cells = 5;
constexpr std::int64_t most_cells_linked = 32;

// The halves of a normal distribution lie 2.6 of their own deviations apart, and those of a uniform
// one 3.5. Cells further apart than this have a gap between them.
constexpr double gap_separation = 4.5;

/// The single linkage of cells, by the distance between two centres over the cells' mean deviation
/// along the line that joins them.
Tree link_cells(const Points& points, const Refined& cells) {
  const Points& centres = cells.centres;
  const std::int64_t count = centres.size();
  std::vector<Numbers> apart(count, Numbers(count));
  for (std::int64_t a = 0; a < count; ++a) {
    for (std::int64_t b = 0; b < count; ++b) apart[a][b] = squared_distance(centres[a], centres[b]);
  }
  std::vector<Numbers> variance(count,
                                Numbers(count));  // Along the line, times its squared length.
  for (std::int64_t i = 0; i < points.size(); ++i) {
    const std::int32_t a = cells.labels[i];
    const double own = squared_distance(points[i], centres[a]);
    for (std::int64_t b = 0; b < count; ++b) {
      const double along = (own + apart[a][b] - squared_distance(points[i], centres[b])) / 2;
      variance[a][b] += points.weights[i] * along * along / centres.weights[a];
    }
  }
  std::vector<Merge> pairs;
  for (std::int64_t a = 0; a < count; ++a) {
    for (std::int64_t b = 0; b < a; ++b) {
      const double deviation = (std::sqrt(variance[a][b]) + std::sqrt(variance[b][a])) / 2;
      pairs.push_back({a, b, apart[a][b] / (deviation + std::numeric_limits<float>::min())});
    }
  }
  std::ranges::stable_sort(pairs, {}, &Merge::height);
  std::vector<Merge> links;
  DisjointSets sets(count);
  for (const Merge& pair : pairs) {
    if (sets.root(pair.left) == sets.root(pair.right)) continue;
    sets.absorb(sets.root(pair.left), sets.root(pair.right));
    links.push_back(pair);
  }
  return tree_from_links(std::move(links));
}

Grouping join_cells(const Points& points, const Refined& cells, std::int64_t groups) {
  if (cells.centres.size() <= groups)
    return {cells.centres, indices_below<Labels>(cells.centres.size())};
  const Tree links = link_cells(points, cells);
  return {cells.centres, label_leaves(links, cut_tree(links, groups))};
}

Labels groups_of(Labels cells, const Grouping& grouping) {
  for (std::int32_t& label : cells) label = grouping.group_of_cell[label];
  return cells;
}

Points centres_of_cut(const Points& points, const Tree& tree, std::int64_t count) {
  const Cut cut = cut_tree(tree, count);
  return centres_of(points, label_leaves(tree, cut), std::ssize(cut));
}

/// Points with their refined Ward cut for each number of cells.
struct Draw {
  Points points;
  std::map<std::int64_t, Refined> cells{};

  void divide(const Indices& counts) {
    const Tree tree = ward_linkage(points);
    const Refiner refiner(points);
    for (const std::int64_t count : counts) {
      cells[count] = refiner.settle(centres_of_cut(points, tree, count));
    }
  }

  /// Its own cells, or those that settle from `rival` if they have less scatter.
  Refined best_of(const Points& rival) const {
    const Refined& own = cells.at(rival.size());
    if (own.centres.size() < rival.size()) return own;
    return std::min(own, Refiner(points).settle(rival),
                    [](const Refined& a, const Refined& b) { return a.scatter < b.scatter; });
  }
};

class Trials {
 public:
  Trials(Points points, const Indices& counts, RandomKey key, const Monitor& monitor)
      : points_(std::move(points)), refiner_(points_), draws_(resamples) {
    for (const std::int64_t count : counts) {
      for (auto cells = count; cells <= most_cells(count); ++cells) best_[cells];
    }
    Indices cell_counts;
    for (const auto& [cells, best] : best_) cell_counts.push_back(cells);
    const Tree tree = ward_linkage(points_);
    monitored_blocks(resamples, 1, monitor, "Finding types", [&](Range draw) {
      draws_[draw.begin].points = resample(points_, key[draw.begin]).points;
      draws_[draw.begin].divide(cell_counts);
    });
    parallel_for(std::ssize(cell_counts), [&](std::int64_t i) {
      Best& best = best_.at(cell_counts[i]);
      best.cells = least_scatter(centres_of_cut(points_, tree, cell_counts[i]));
      if (cell_counts[i] <= most_cells_linked) best.links = link_cells(points_, best.cells);
    });
  }

  const Points& points() const { return points_; }

  /// Leaves the silhouette to the caller, which can score all partitions at once.
  std::pair<GroupingTrial, Labels> attempt(std::int64_t groups) const {
    GroupingTrial trial;
    std::int64_t cells = groups;
    for (auto finer = groups; groups > 1 && finer <= most_cells(groups); ++finer) {
      const Tree& links = best_.at(finer).links;
      trial.separated =
          links.leaves() == finer && links.merges[finer - groups].height > gap_separation;
      if (!trial.separated) continue;
      cells = finer;
      break;
    }
    const Refined& best = best_.at(cells).cells;
    trial.grouping = join_cells(points_, best, groups);
    Labels labels = groups_of(best.labels, trial.grouping);
    Numbers sizes(groups);
    for (std::int64_t i = 0; i < cells; ++i) {
      sizes[trial.grouping.group_of_cell[i]] += best.centres.weights[i];
    }
    trial.smallest = std::ranges::min(sizes);
    for (const Draw& draw : draws_) {
      const Grouping other = join_cells(draw.points, draw.best_of(best.centres), groups);
      const Labels others = groups_of(refiner_.assign(other.centres).labels, other);
      trial.agreement += adjusted_rand_index(labels, others, points_.weights) / resamples;
    }
    return {std::move(trial), std::move(labels)};
  }

 private:
  struct Best {
    Refined cells;
    Tree links;
  };

  std::int64_t most_cells(std::int64_t groups) const {
    return std::max(groups,
                    std::min({groups + most_spare_cells, most_cells_linked, points_.size()}));
  }

  Refined least_scatter(const Points& own_start) const {
    std::vector<Refined> starts;
    for (const Draw& draw : draws_) {
      const Points& centres = draw.cells.at(own_start.size()).centres;
      if (centres.size() == own_start.size()) starts.push_back(refiner_.assign(centres));
    }
    std::ranges::stable_sort(starts, {}, &Refined::scatter);
    Refined best = refiner_.settle(own_start);
    for (const Refined& start : starts | std::views::take(starts_refined)) {
      Refined settled = refiner_.settle(start.centres);
      if (settled.scatter < best.scatter) best = std::move(settled);
    }
    return best;
  }

  Points points_;
  Refiner refiner_;
  std::vector<Draw> draws_;
  std::map<std::int64_t, Best> best_;
};

}  // namespace

Subset resample(const Points& points, RandomKey key) {
  return draw_rows(points, std::min(resample_rows, divide_up(4 * points.total_weight(), 5)), key);
}

GroupingTrials try_groupings(const Points& points, Indices counts, RandomKey key,
                             const Monitor& monitor) {
  GroupingTrials result;
  std::erase_if(counts, [&](std::int64_t count) { return count > points.size(); });
  if (counts.empty()) return result;
  Points sample;
  if (points.size() > trial_rows) sample = draw_rows(points, trial_rows, key[-1]).points;
  if (sample.size() >= std::ranges::max(counts)) {
    result.sampled_rows = trial_rows;
  } else {
    sample = points;
  }

  const Trials trials(std::move(sample), counts, key, monitor);
  result.trials.resize(counts.size());
  std::vector<Labels> partitions(counts.size());
  parallel_for(std::ssize(counts), [&](std::int64_t i) {
    std::tie(result.trials[i], partitions[i]) = trials.attempt(counts[i]);
  });
  const Silhouettes scored = silhouettes(trials.points(), partitions);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    result.trials[i].silhouette = scored.scores[i].value_or(0);
  }
  return result;
}

Labels group_points(const Points& points, const Grouping& grouping) {
  return groups_of(Refiner(points).settle(grouping.centres).labels, grouping);
}

Labels group_like(const Points& points, const Grouping& pattern) {
  Draw draw{points};
  draw.divide({pattern.centres.size()});
  const Refined& cells = draw.cells.begin()->second;
  return groups_of(cells.labels, join_cells(points, cells, pattern.groups()));
}

}  // namespace lithify
