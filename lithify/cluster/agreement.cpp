#include "lithify/cluster/agreement.h"

#include <algorithm>
#include <numeric>

namespace lithify {
namespace {

/// The weight that each group of one partition shares with each group of another.
std::vector<Numbers> overlaps(const Labels& a, std::int64_t a_groups, const Labels& b,
                              std::int64_t b_groups, const Numbers& weights) {
  std::vector<Numbers> shared(a_groups, Numbers(b_groups));
  for (std::size_t i = 0; i < weights.size(); ++i) shared[a[i]][b[i]] += weights[i];
  return shared;
}

Numbers plus(Numbers a, const Numbers& b) {
  std::ranges::transform(a, b, a.begin(), std::plus());
  return a;
}

double pairs_within(const Numbers& sizes) {
  double pairs = 0;
  for (const double size : sizes) pairs += size * (size - 1) / 2;
  return pairs;
}

}  // namespace

double adjusted_rand_index(const Labels& a, const Labels& b, const Numbers& weights) {
  Numbers a_sizes;
  Numbers b_sizes(group_count(b));
  double together = 0;
  for (const Numbers& row : overlaps(a, group_count(a), b, group_count(b), weights)) {
    together += pairs_within(row);
    a_sizes.push_back(std::reduce(row.begin(), row.end()));
    b_sizes = plus(std::move(b_sizes), row);
  }
  const double most = (pairs_within(a_sizes) + pairs_within(b_sizes)) / 2;
  if (together == most) return 1;
  const double by_chance = pairs_within(a_sizes) * pairs_within(b_sizes) /
                           pairs_within({std::reduce(weights.begin(), weights.end())});
  return (together - by_chance) / (most - by_chance);
}

std::vector<std::optional<double>> best_matches(const Tree& tree, const Labels& leaves,
                                                const Tree& other, const Labels& other_leaves,
                                                const Numbers& weights) {
  std::vector<Numbers> shared =
      overlaps(leaves, tree.leaves(), other_leaves, other.leaves(), weights);
  for (Numbers& row : shared) row = sum_upwards(other, std::move(row));
  for (const Merge& merge : tree.merges) {
    shared.push_back(plus(shared[merge.left], shared[merge.right]));
  }

  const Numbers& other_sizes = shared.back();
  std::vector<std::optional<double>> matches(shared.size());
  for (std::size_t node = 0; node < shared.size(); ++node) {
    const Numbers& row = shared[node];
    if (row.back() == 0) continue;
    double best = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
      best = std::max(best, row[j] / (row.back() + other_sizes[j] - row[j]));
    }
    matches[node] = best;
  }
  return matches;
}

}  // namespace lithify
