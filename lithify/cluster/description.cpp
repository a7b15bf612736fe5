#include "lithify/cluster/description.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lithify/cluster/members.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

Points node_centres(const Typing& typing) {
  const Tree& tree = typing.model.tree;
  Points centres = centres_of(typing.scaled, typing.leaves, tree.leaves());
  for (const auto& [left, right, height] : tree.merges) {
    const double weight = centres.weights[left] + centres.weights[right];
    Numbers centre(centres.dimensions);
    for (std::size_t j = 0; j < centre.size(); ++j) {
      centre[j] = std::lerp(centres[left][j], centres[right][j],
                            centres.weights[right] / std::max(1.0, weight));
    }
    centres.push_back(centre, weight);
  }
  return centres;
}

double correlation(const Pca& pca, std::int64_t a, std::int64_t b) {
  const auto covariance = [&](std::int64_t i, std::int64_t j) {
    double sum = 0;
    for (std::int64_t k = 0; k < pca.axes.size(); ++k) {
      sum += pca.variance_shares[k] * pca.axes[k][i] * pca.axes[k][j];
    }
    return sum;
  };
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

std::vector<Trait> traits_of(std::span<const double> centre, const Scaling& scaling,
                             const Pca& pca) {
  constexpr std::size_t most = 4;
  constexpr double least_z_score = 0.1;
  constexpr double redundant = 0.85;
  std::vector<Trait> all;
  for (std::int64_t j = 0; j < std::ssize(scaling); ++j) {
    const double z = scaling[j].weight > 0 ? centre[j] / scaling[j].weight : 0;
    if (std::abs(z) >= least_z_score) all.push_back({j, z, scaling[j].value_at(z)});
  }
  // Few can picture a moment invariant, so one is named only where it stands far out.
  std::ranges::stable_sort(all, std::greater(), [&](const Trait& trait) {
    return std::abs(trait.z_score) / (scaling[trait.attribute].name.starts_with("hu_") ? 3 : 1);
  });
  std::vector<Trait> traits;
  for (const Trait& trait : all) {
    const auto repeats = [&](const Trait& other) {
      return std::abs(correlation(pca, trait.attribute, other.attribute)) > redundant;
    };
    if (traits.size() < most && std::ranges::none_of(traits, repeats)) traits.push_back(trait);
  }
  return traits;
}

Indices typical_points(const Points& points, const Indices& sample,
                       std::span<const double> centre) {
  constexpr std::int64_t wanted = 8;
  std::vector<std::pair<double, std::int64_t>> ranked;
  for (const std::int64_t i : sample) ranked.emplace_back(squared_distance(points[i], centre), i);
  std::ranges::sort(ranked);
  const auto repeats = std::ranges::unique(ranked);
  ranked.erase(repeats.begin(), repeats.end());
  const std::int64_t step = std::max<std::int64_t>(1, std::ssize(ranked) / (2 * wanted));
  Indices typical;
  for (std::int64_t i = 0; i < std::min(wanted, std::ssize(ranked)); ++i) {
    typical.push_back(ranked[i * step].second);
  }
  return typical;
}

}  // namespace

Description describe_types(const Typing& typing, const Numbers* areas, const Numbers* border) {
  constexpr std::int64_t sample_rows = 400;
  const Tree& tree = typing.model.tree;
  Numbers node_areas(tree.leaves());
  Indices row_of_point(typing.raw.size());
  for (std::int64_t row = std::ssize(typing.point_of_row) - 1; row >= 0; --row) {
    const std::int64_t point = typing.point_of_row[row];
    if (point < 0) continue;
    row_of_point[point] = row;
    if (areas) node_areas[typing.leaves[point]] += (*areas)[row];
  }
  node_areas = sum_upwards(tree, std::move(node_areas));

  Description description{std::vector<NodeSummary>(tree.nodes()), fit_pca(typing.scaled)};
  const Points centres = node_centres(typing);
  const Members members(tree, typing.leaves, typing.raw.weights);
  parallel_for(tree.nodes(), [&](std::int64_t node) {
    NodeSummary& summary = description.nodes[node];
    summary.count = members.rows(node);
    summary.count_share = centres.weights[node] / centres.weights.back();
    if (node_areas.back() > 0) summary.area_share = node_areas[node] / node_areas.back();
    summary.traits = traits_of(centres[node], typing.model.scaling, description.pca);
    Indices sample = members.sample(node, sample_rows);
    const auto is_cut = [&](std::int64_t point) {
      return border && (*border)[row_of_point[point]] == 1;
    };
    if (!std::ranges::all_of(sample, is_cut)) std::erase_if(sample, is_cut);
    for (const std::int64_t point : typical_points(typing.scaled, sample, centres[node])) {
      summary.typical_rows.push_back(row_of_point[point]);
    }
  });
  return description;
}

}  // namespace lithify
