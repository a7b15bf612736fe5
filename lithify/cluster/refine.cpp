#include "lithify/cluster/refine.h"

#include <algorithm>
#include <numeric>

namespace lithify {
namespace {

/// Gives each empty group the worst-fitting point of a group that can spare one.
void fill_empty_groups(Nearest& nearest, std::int64_t groups) {
  Indices sizes(groups);
  for (const std::int32_t group : nearest.centre) ++sizes[group];
  for (std::int32_t group = 0; group < groups; ++group) {
    while (sizes[group] == 0) {
      const auto worst = std::ranges::max_element(nearest.squared_distance);
      std::int32_t& label = nearest.centre[worst - nearest.squared_distance.begin()];
      *worst = -1;
      if (sizes[label] == 1) continue;
      --sizes[label];
      ++sizes[group];
      label = group;
    }
  }
}

void add_to_centre(Points& centres, std::int32_t group, std::span<const double> point,
                   double weight) {
  centres.weights[group] += weight;
  const double share = weight / std::max(1.0, centres.weights[group]);
  const std::span<double> centre = centres[group];
  for (std::size_t j = 0; j < centre.size(); ++j) centre[j] += (point[j] - centre[j]) * share;
}

}  // namespace

Refined Refiner::assign(const Points& centres) const {
  Nearest nearest = nearest_centres(strips_, points_->size(), centres);
  return {centres, std::move(nearest.centre),
          std::inner_product(points_->weights.begin(), points_->weights.end(),
                             nearest.squared_distance.begin(), 0.0)};
}

Refined Refiner::settle(const Points& centres) const {
  constexpr int most_rounds = 100;
  const Points& points = *points_;
  const auto nearest_labels = [&](const Points& to) {
    Nearest nearest = nearest_centres(strips_, points.size(), to);
    fill_empty_groups(nearest, to.size());
    return std::move(nearest.centre);
  };
  Refined result{.centres = {}, .labels = nearest_labels(centres)};
  result.centres = centres_of(points, result.labels, centres.size());
  for (int round = 0; round < most_rounds; ++round) {
    Labels labels = nearest_labels(result.centres);
    if (labels == result.labels) break;
    for (std::int64_t i = 0; i < points.size(); ++i) {
      if (labels[i] == result.labels[i]) continue;
      add_to_centre(result.centres, result.labels[i], points[i], -points.weights[i]);
      add_to_centre(result.centres, labels[i], points[i], points.weights[i]);
    }
    result.labels = std::move(labels);
  }
  result.scatter = assign(result.centres).scatter;
  return result;
}

}  // namespace lithify
