#include "lithify/cluster/hierarchy.h"

#include <algorithm>
#include <numeric>

#include "lithify/cluster/grouping.h"
#include "lithify/cluster/silhouette.h"
#include "lithify/cluster/ward.h"
#include "lithify/core/stopwatch.h"

namespace lithify {
namespace {

constexpr std::int64_t fewest_super_clusters = 3;
constexpr std::int64_t most_super_clusters = 10;

Indices numbers_from(std::int64_t first, std::int64_t last) {
  Indices numbers(std::max<std::int64_t>(0, last - first + 1));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Indices curve_counts(const Points& points) {
  return numbers_from(2, std::min(most_super_clusters + 1, points.size()));
}

Indices super_cluster_counts(const Points& points) {
  return numbers_from(std::min(fewest_super_clusters, points.size()),
                      std::min(most_super_clusters, points.size()));
}

/// The paper's rule: of the numbers `allowed`, the one after which the silhouette falls most, less
/// `handicap` for each cluster. Beyond its end the curve counts as 0.
std::int64_t last_before_fall(const SilhouetteCurve& curve, const Indices& allowed,
                              double handicap = 0) {
  const auto score = [&](std::int64_t count) {
    return count >= 2 && count - 2 < std::ssize(curve.scores) ? curve.scores[count - 2] : 0;
  };
  return *std::ranges::max_element(
      allowed, {}, [&](std::int64_t k) { return score(k) - score(k + 1) - handicap * k; });
}

/// On a continuum the curve is jagged, and its steepest fall moves with a few pores. So only
/// repeatable groupings with enough rows compete, and of two similar falls the earlier wins.
std::int64_t choose_repeatable(const Points& points, const GroupingTrials& tried,
                               const SilhouetteCurve& curve) {
  constexpr double tolerance = 0.05;
  constexpr double high_agreement = 0.85;
  constexpr double handicap = 0.01;
  constexpr std::int64_t rows_a_group = 25;
  constexpr double fewest_rows = 5;
  Indices allowed = super_cluster_counts(points);
  if (allowed.size() == 1) return allowed.front();
  std::erase_if(allowed, [&](std::int64_t count) {
    const GroupingTrial& trial = tried.trials[count - 2];
    const bool is_thin = !trial.separated && count * rows_a_group > points.total_weight();
    return count > fewest_super_clusters && (is_thin || trial.smallest < fewest_rows);
  });
  const auto agreement = [&](std::int64_t count) { return tried.trials[count - 2].agreement; };
  const double needed =
      std::min(high_agreement, agreement(std::ranges::max(allowed, {}, agreement)) - tolerance);
  std::erase_if(allowed, [&](std::int64_t count) { return agreement(count) < needed; });
  return last_before_fall(curve, allowed, handicap);
}

/// The division of a super-cluster with the best silhouette among those that are distinct and
/// repeatable. One that is itself a natural group is divided only at a gap.
std::optional<Grouping> choose_division(const Points& points, bool needs_gap, RandomKey key,
                                        const Monitor& monitor) {
  constexpr double least_agreement = 0.85;
  constexpr double least_silhouette = 0.15;
  constexpr double fewest_rows = 15;
  auto trials = try_groupings(points, {2, 3, 4}, key, monitor).trials;
  std::erase_if(trials, [&](const GroupingTrial& trial) {
    return trial.agreement < least_agreement || trial.silhouette < least_silhouette ||
           trial.smallest < fewest_rows || (needs_gap && !trial.separated);
  });
  if (trials.empty()) return std::nullopt;
  return std::ranges::max_element(trials, {}, &GroupingTrial::silhouette)->grouping;
}

std::vector<Merge> links_of(const Tree& tree, Indices point_of_node) {
  std::vector<Merge> links;
  for (const auto& [left, right, height] : tree.merges) {
    links.push_back({point_of_node[left], point_of_node[right], height});
    point_of_node.push_back(links.back().left);
  }
  return links;
}

/// Gives each group the tree that `subtree(group, label)` builds, and joins those by Ward's linkage
/// of their centres. Joins are raised to the highest merge within a group where they fall below
/// it, so that a single cut gives the groups back.
template <class Subtree>
Tree join_groups(const Points& points, const Labels& labels, Subtree subtree) {
  std::vector<Merge> links;
  Indices representatives;
  double highest = 0;
  for (const Subset& group : split_by_label(points, labels)) {
    for (const Merge& link : links_of(subtree(group, std::ssize(representatives)), group.source)) {
      links.push_back(link);
      highest = std::max(highest, link.height);
    }
    representatives.push_back(group.source.front());
  }
  const Tree joins = ward_linkage(centres_of(points, labels, std::ssize(representatives)));
  for (const auto& [left, right, height] : links_of(joins, representatives)) {
    links.push_back({left, right, std::max(height, highest)});
  }
  return tree_from_links(std::move(links));
}

/// A Ward tree for each group that `label` makes of the points, or one for all without a division.
template <class Label>
Tree divided_tree(const Points& points, const std::optional<Grouping>& division, Label label,
                  const Monitor& monitor) {
  if (!division) return ward_linkage(points, monitor);
  return join_groups(points, label(points, *division), [&](const Subset& group, std::int64_t) {
    return ward_linkage(group.points, monitor);
  });
}

std::int32_t commonest(const Labels& labels, const Numbers& weights) {
  Numbers totals(group_count(labels));
  for (std::size_t i = 0; i < labels.size(); ++i) totals[labels[i]] += weights[i];
  return static_cast<std::int32_t>(std::ranges::max_element(totals) - totals.begin());
}

}  // namespace

Hierarchy paper_hierarchy(const Points& points, std::optional<std::int64_t> count,
                          std::uint64_t seed, const Monitor& monitor) {
  const Stopwatch stopwatch;
  Hierarchy result{ward_linkage(points, monitor)};
  result.linkage_seconds = stopwatch.seconds();

  SilhouetteCurve& curve = result.curve;
  curve.clusters = curve_counts(points);
  std::vector<Labels> partitions;
  for (const std::int64_t clusters : curve.clusters) {
    partitions.push_back(label_leaves(result.tree, cut_tree(result.tree, clusters)));
  }
  const Silhouettes scored = silhouettes(points, partitions, {.seed = seed}, monitor);
  for (const std::optional<double>& score : scored.scores)
    curve.scores.push_back(score.value_or(0));
  curve.sampled_rows = scored.sampled_rows;
  result.curve_seconds = stopwatch.seconds() - result.linkage_seconds;

  result.types = result.super_clusters =
      cut_tree(result.tree, count.value_or(last_before_fall(curve, super_cluster_counts(points))));
  result.rebuild = [](const Subset& sample) { return ward_linkage(sample.points); };
  return result;
}

Hierarchy tuned_hierarchy(const Points& points, std::optional<std::int64_t> count,
                          std::uint64_t seed, const Monitor& monitor) {
  const Stopwatch stopwatch;
  const RandomKey key(seed);
  SilhouetteCurve curve{.clusters = curve_counts(points)};
  Indices counts = curve.clusters;
  if (const std::int64_t given = count.value_or(1); std::ranges::count(counts, given) == 0) {
    counts.push_back(given);
  }
  const GroupingTrials tried = try_groupings(points, counts, key[0], monitor);
  for (std::size_t i = 0; i < curve.clusters.size(); ++i) {
    curve.scores.push_back(tried.trials[i].silhouette);
  }
  curve.sampled_rows = tried.sampled_rows;
  const std::int64_t groups = count ? *count : choose_repeatable(points, tried, curve);
  const GroupingTrial& top = tried.trials[std::ranges::find(counts, groups) - counts.begin()];
  const Labels labels = group_points(points, top.grouping);
  const double curve_seconds = stopwatch.seconds();

  std::vector<std::optional<Grouping>> divisions(groups);
  Hierarchy result{join_groups(points, labels, [&](const Subset& group, std::int64_t i) {
    if (!count) divisions[i] = choose_division(group.points, top.separated, key[1][i], monitor);
    return divided_tree(group.points, divisions[i], group_points, monitor);
  })};
  result.super_clusters = cut_tree(result.tree, groups);
  for (const std::int64_t node : result.super_clusters) {
    std::int64_t leaf = node;
    while (!result.tree.is_leaf(leaf)) leaf = result.tree[leaf].left;
    const std::optional<Grouping>& division = divisions[labels[leaf]];
    const Cut parts = split_nodes(result.tree, {node}, division ? division->groups() : 1);
    result.types.insert(result.types.end(), parts.begin(), parts.end());
  }
  result.curve = std::move(curve);
  result.curve_seconds = curve_seconds;
  result.linkage_seconds = stopwatch.seconds() - curve_seconds;
  result.rebuild = [pattern = top.grouping, divisions, labels](const Subset& sample) {
    const Labels before = sample.pick(labels);
    return join_groups(sample.points, group_like(sample.points, pattern),
                       [&](const Subset& group, std::int64_t) {
                         const auto like = commonest(group.pick(before), group.points.weights);
                         return divided_tree(group.points, divisions[like], group_like, {});
                       });
  };
  return result;
}

}  // namespace lithify
