#include "lithify/cluster/typing.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "lithify/cluster/agreement.h"
#include "lithify/cluster/column_roles.h"
#include "lithify/cluster/grouping.h"
#include "lithify/cluster/naming.h"
#include "lithify/cluster/silhouette.h"
#include "lithify/core/check.h"
#include "lithify/core/monitored_blocks.h"
#include "lithify/core/text.h"
#include "lithify/core/words.h"

namespace lithify {
namespace {

constexpr std::int64_t most_types = 1000;
constexpr std::int64_t stored_leaves = 200;

using Names = std::map<std::int64_t, std::string>;

Typing with_rows(const Table& table, const Texts& attributes, const Indices& rows) {
  if (rows.empty() || attributes.empty()) throw InputError("there is nothing to sort into types");
  auto [points, point_of_row] = distinct_rows(table, attributes, rows);
  return {.point_of_row = std::move(point_of_row), .raw = std::move(points)};
}

void check_count(std::int64_t count, const Points& points) {
  check_range("the number of types", count, 1, most_types);
  if (count > points.total_weight()) {
    throw InputError("cannot make {} types from {} pore{}", count, points.total_weight(),
                     points.total_weight() == 1 ? "" : "s");
  }
  if (count > points.size()) {
    throw InputError("cannot make {} types: the {} pores have only {} different sets of attributes",
                     count, points.total_weight(), points.size());
  }
}

/// Makes the split in `types`, and returns the parts.
Cut make_split(const Split& split, const Tree& tree, const Names& names, Cut& types) {
  const auto named = std::ranges::find(names, split.name, &Names::value_type::second);
  if (named == names.end()) {
    Texts quoted;
    for (const auto& [node, name] : names) quoted.push_back(std::format("'{}'", name));
    throw InputError("cannot split '{}': there is no such type. There are {}", split.name,
                     comma_list(quoted));
  }
  const std::int64_t node = named->first;
  if (const auto type = label_nodes(tree, types)[node]; type >= 0 && types[type] != node) {
    throw InputError("cannot split '{}': it was folded into another type", split.name);
  }
  Cut parts = split_nodes(tree, {node}, std::min(split.parts, most_types + 1));
  const Labels inside = label_nodes(tree, {node});
  std::erase_if(types, [&](std::int64_t type) { return inside[type] == 0; });
  types.insert(types.end(), parts.begin(), parts.end());
  if (std::ssize(types) > most_types) {
    throw InputError("splitting '{}' would make over {} types", split.name, most_types);
  }
  if (std::ssize(parts) < split.parts) {
    throw InputError("cannot split '{}' into {}: its tree has only {} branches", split.name,
                     split.parts, parts.size());
  }
  return parts;
}

/// Names the clusters, making the splits on the way since they refer to names, and then the other
/// nodes down to a frontier that leaves room to split further. Returns that frontier.
Cut name_and_split(Hierarchy& hierarchy, const Typing& typing, const std::vector<Split>& splits,
                   Names& names) {
  const Tree& tree = hierarchy.tree;
  const Members members(tree, indices_below<Labels>(tree.leaves()), typing.raw.weights);
  Namer namer(typing.raw, typing.model.scaling, members, tree.root());
  const auto name_parts = [&](Cut parts) {
    std::ranges::stable_sort(parts, std::greater(), [&](auto node) { return members.rows(node); });
    for (const std::int64_t node : parts) {
      if (!names.contains(node)) names[node] = namer.name(node);
    }
  };

  // The types get the plain names, ahead of the super-clusters that they divide.
  name_parts(hierarchy.types);
  for (const std::int64_t node : hierarchy.super_clusters) {
    if (!names.contains(node)) names[node] = namer.name_group(node);
  }
  for (const Split& split : splits) name_parts(make_split(split, tree, names, hierarchy.types));

  Cut frontier;
  const auto each = std::clamp<std::int64_t>(stored_leaves / std::ssize(hierarchy.types), 1, 8);
  for (const std::int64_t type : hierarchy.types) {
    std::ranges::copy(split_nodes(tree, {type}, each), std::back_inserter(frontier));
  }
  frontier = split_nodes(tree, frontier, std::ssize(frontier) + stored_leaves);
  const Labels below = label_nodes(tree, frontier);
  name_parts({tree.root()});
  for (std::int64_t node = tree.root(); !tree.is_leaf(node); --node) {
    if (below[node] < 0) name_parts({tree[node].left, tree[node].right});
  }
  return frontier;
}

/// Puts the branch of smaller pores first at every merge, so that types are listed by size.
void order_by_size(TypeModel& model) {
  const auto area = std::ranges::find_if(model.scaling, is_area, &AttributeScale::name);
  const std::int64_t column = area == model.scaling.end() ? 0 : area - model.scaling.begin();
  Numbers sums = model.centres.weights;
  for (std::int64_t leaf = 0; leaf < std::ssize(sums); ++leaf)
    sums[leaf] *= model.centres[leaf][column];
  sums = sum_upwards(model.tree, sums);
  const Numbers weights = sum_upwards(model.tree, model.centres.weights);
  const auto mean = [&](std::int64_t node) { return sums[node] / weights[node]; };
  for (Merge& merge : model.tree.merges) {
    if (mean(merge.right) < mean(merge.left)) std::swap(merge.left, merge.right);
  }
}

void sort_as_in_tree(const Tree& tree, Cut& cut) {
  const Labels labels = label_nodes(tree, cut);
  Cut sorted = preorder(tree);
  std::erase_if(sorted,
                [&](std::int64_t node) { return labels[node] < 0 || cut[labels[node]] != node; });
  cut = std::move(sorted);
}

std::vector<std::optional<double>> node_stability(const Typing& typing, const Hierarchy& hierarchy,
                                                  RandomKey key, const Monitor& monitor) {
  constexpr std::int64_t rounds = 16;
  const Tree& tree = typing.model.tree;
  std::vector<std::vector<std::optional<double>>> matches(rounds);
  monitored_blocks(rounds, 1, monitor, "Resampling", [&](Range round) {
    const Subset sample = resample(typing.scaled, key[round.begin]);
    const Tree rebuilt = hierarchy.rebuild(sample);
    const Cut frontier = cut_tree(rebuilt, tree.leaves());
    matches[round.begin] =
        best_matches(tree, sample.pick(typing.leaves), top_of(rebuilt, frontier).tree,
                     label_leaves(rebuilt, frontier), sample.points.weights);
  });
  std::vector<std::optional<double>> stability(tree.nodes());
  for (std::int64_t node = 0; node < tree.nodes(); ++node) {
    double sum = 0;
    double seen = 0;
    for (const auto& round : matches) {
      sum += round[node].value_or(0);
      seen += round[node] ? 1 : 0;
    }
    if (seen > 0) stability[node] = sum / seen;
  }
  return stability;
}

Labels labels_in(const Tree& tree, const Cut& cut, Labels leaves) {
  const Labels of_leaf = label_leaves(tree, cut);
  for (std::int32_t& label : leaves) label = of_leaf[label];
  return leaves;
}

CutScores score_cuts(const Typing& typing, const std::optional<Labels>& single_cut,
                     std::uint64_t seed, const Monitor& monitor) {
  const TypeModel& model = typing.model;
  std::vector partitions{labels_in(model.tree, top_level(model), typing.leaves),
                         labels_in(model.tree, model.types, typing.leaves)};
  if (single_cut) partitions.push_back(*single_cut);
  const Silhouettes scored = silhouettes(typing.scaled, partitions, {.seed = seed}, monitor);
  CutScores scores{scored.scores[0], scored.scores[1]};
  if (single_cut) scores.single_cut = scored.scores[2];
  scores.sampled_rows = scored.sampled_rows;
  return scores;
}

}  // namespace

Split parse_split(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const auto parts = parse_number<std::int64_t>(text.substr(equals + 1)).value_or(0);
  if (equals == std::string_view::npos || parts < 1) {
    throw InputError("'{}' is not a split. Give NAME=K, such as \"large, ragged=3\"", text);
  }
  return {std::string(text.substr(0, equals)), parts};
}

Labels Typing::labels_of_rows(const Cut& cut) const {
  const Labels of_point = labels_in(model.tree, cut, leaves);
  Labels types;
  types.reserve(point_of_row.size());
  for (const std::int64_t point : point_of_row) types.push_back(point < 0 ? -1 : of_point[point]);
  return types;
}

Typing find_types(const Table& table, const Texts& attributes, const Indices& rows,
                  const TypingOptions& options, const Monitor& monitor) {
  Typing typing = with_rows(table, attributes, rows);
  if (options.types) check_count(*options.types, typing.raw);
  TypeModel& model = typing.model;
  const bool paper = options.method == TypingMethod::paper;
  model.scaling = (paper ? fit_z_scores : fit_balanced_scaling)(typing.raw, attributes);
  typing.scaled = apply_scaling(model.scaling, typing.raw);
  Hierarchy hierarchy = (paper ? paper_hierarchy : tuned_hierarchy)(typing.scaled, options.types,
                                                                    options.seed, monitor);
  typing.linkage_seconds = hierarchy.linkage_seconds;
  typing.curve_seconds = hierarchy.curve_seconds;

  Names names;
  const Tree& whole = hierarchy.tree;
  const Cut frontier = name_and_split(hierarchy, typing, options.splits, names);
  const TreeTop top = top_of(whole, frontier);
  model.tree = top.tree;
  model.deepest_single_cut = whole.nodes() - std::max(frontier.back(), whole.leaves() - 1);
  model.names.resize(model.tree.nodes());
  for (const auto& [node, name] : names) {
    if (top.node_of[node] >= 0) model.names[top.node_of[node]] = name;
  }
  for (const auto node : hierarchy.super_clusters)
    model.super_clusters.push_back(top.node_of[node]);
  for (const auto node : hierarchy.types) model.types.push_back(top.node_of[node]);
  model.curve = hierarchy.curve;
  typing.leaves = label_leaves(whole, frontier);
  remember_leaves(model, typing.raw, typing.scaled, typing.leaves);
  order_by_size(model);
  sort_as_in_tree(model.tree, model.super_clusters);
  sort_as_in_tree(model.tree, model.types);
  model.stability = node_stability(typing, hierarchy, RandomKey(options.seed)[2], monitor);

  const std::int64_t depth = single_cut_size(whole, hierarchy.types);
  typing.scores =
      score_cuts(typing, label_leaves(whole, cut_tree(whole, depth)), options.seed, monitor);
  typing.scores.single_cut_clusters = depth;
  return typing;
}

Typing apply_types(const Table& table, TypeModel model, const Indices& rows,
                   const TypingOptions& options, const Monitor& monitor) {
  for (const Split& split : options.splits) {
    Names names;
    for (const std::int64_t node : top_level(model)) names[node] = model.names[node];
    for (const std::int64_t node : model.types) names[node] = model.names[node];
    for (const std::int64_t part : make_split(split, model.tree, names, model.types)) {
      // The user may have given another type the name that was waiting for this one.
      const auto clashes = [&](auto type) {
        return type != part && model.names[type] == model.names[part];
      };
      while (std::ranges::any_of(model.types, clashes)) model.names[part] += "\u2032";
    }
  }
  sort_as_in_tree(model.tree, model.types);

  Texts attributes;
  for (const AttributeScale& scale : model.scaling) attributes.push_back(scale.name);
  Typing typing = with_rows(table, attributes, rows);
  typing.scaled = apply_scaling(model.scaling, typing.raw);
  typing.leaves = assign_leaves(model, typing.raw, typing.scaled);
  const std::int64_t depth = single_cut_size(model.tree, model.types);
  std::optional<Labels> single_cut;
  if (depth <= model.deepest_single_cut) {
    single_cut = labels_in(model.tree, cut_tree(model.tree, depth), typing.leaves);
  }
  typing.model = std::move(model);
  typing.scores = score_cuts(typing, single_cut, options.seed, monitor);
  if (single_cut) typing.scores.single_cut_clusters = depth;
  return typing;
}

}  // namespace lithify
