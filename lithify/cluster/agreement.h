#pragma once

#include <optional>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/cluster/tree.h"

namespace lithify {

/// Hubert and Arabie's adjusted Rand index of two partitions of the same weighted points: 1 if they
/// are the same, and about 0 if they are unrelated.
double adjusted_rand_index(const Labels& a, const Labels& b, const Numbers& weights);

/// For each node of `tree`, the Jaccard index of its points with those of the most similar node of
/// `other`. The labels give each point's leaf. Empty for a node without points.
std::vector<std::optional<double>> best_matches(const Tree& tree, const Labels& leaves,
                                                const Tree& other, const Labels& other_leaves,
                                                const Numbers& weights);

}  // namespace lithify
