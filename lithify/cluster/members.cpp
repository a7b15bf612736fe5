#include "lithify/cluster/members.h"

#include <algorithm>

namespace lithify {

Members::Members(const Tree& tree, const Labels& leaf_of_point, const Numbers& weights)
    : rows_(tree.nodes()) {
  Numbers sizes(tree.leaves());
  for (std::size_t i = 0; i < weights.size(); ++i) sizes[leaf_of_point[i]] += weights[i];
  sizes = sum_upwards(tree, std::move(sizes));
  rows_.back() = {0, static_cast<std::int64_t>(sizes.back())};
  for (std::int64_t node = tree.root(); !tree.is_leaf(node); --node) {
    const auto middle = rows_[node].begin + static_cast<std::int64_t>(sizes[tree[node].left]);
    rows_[tree[node].left] = {rows_[node].begin, middle};
    rows_[tree[node].right] = {middle, rows_[node].end};
  }

  points_.resize(rows_.back().size());
  Indices filled(tree.leaves());
  for (std::int32_t i = 0; i < std::ssize(weights); ++i) {
    const std::int32_t leaf = leaf_of_point[i];
    const auto copies = static_cast<std::int64_t>(weights[i]);
    std::fill_n(points_.begin() + rows_[leaf].begin + filled[leaf], copies, i);
    filled[leaf] += copies;
  }
}

Indices Members::sample(std::int64_t node, std::int64_t count) const {
  const Range rows = rows_[node];
  count = std::min(count, rows.size());
  Indices points(count);
  for (std::int64_t i = 0; i < count; ++i) {
    points[i] = points_[rows.begin + (2 * i + 1) * rows.size() / (2 * count)];
  }
  return points;
}

}  // namespace lithify
