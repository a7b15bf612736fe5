#include "lithify/cluster/points.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "lithify/core/parallel.h"

namespace lithify {

std::int64_t Points::total_weight() const {
  return static_cast<std::int64_t>(std::reduce(weights.begin(), weights.end()));
}

void Points::push_back(std::span<const double> point, double weight) {
  values.insert(values.end(), point.begin(), point.end());
  weights.push_back(weight);
}

double squared_distance(std::span<const double> a, std::span<const double> b) {
  std::array<double, 8> sums{};  // Independent sums let the compiler use vectors.
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t j = 0; j < sums.size(); ++j) {
      sums[j] += (a[i + j] - b[i + j]) * (a[i + j] - b[i + j]);
    }
  }
  double rest = 0;
  for (; i < a.size(); ++i) rest += (a[i] - b[i]) * (a[i] - b[i]);
  return std::reduce(sums.begin(), sums.end(), rest);
}

DistinctRows distinct_rows(const Table& table, const Texts& names, const Indices& rows) {
  std::vector<const Numbers*> columns;
  for (const std::string& name : names) columns.push_back(&table.numbers(name));
  Points all{.dimensions = std::ssize(columns),
             .values = std::vector<double>(columns.size() * rows.size())};
  const auto gather = [&](Range chunk) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      // Adding zero turns a negative zero into the ordinary one.
      for (auto i = chunk.begin; i < chunk.end; ++i) all[i][j] = (*columns[j])[rows[i]] + 0.0;
    }
  };
  parallel_blocks(std::ssize(rows), gather, 256);
  Indices keys = indices_below(all.dimensions);
  std::ranges::sort(keys, {}, [&](std::int64_t j) -> const std::string& { return names[j]; });
  Indices order = indices_below(std::ssize(rows));
  std::ranges::stable_sort(order, [&](std::int64_t a, std::int64_t b) {
    for (const std::int64_t j : keys) {
      if (all[a][j] != all[b][j]) return all[a][j] < all[b][j];
    }
    return false;
  });

  DistinctRows distinct{{.dimensions = all.dimensions}, Indices(table.rows(), -1)};
  Points& points = distinct.points;
  points.values.reserve(all.values.size());
  for (const std::int64_t i : order) {
    if (points.size() == 0 || !std::ranges::equal(all[i], points[points.size() - 1])) {
      points.push_back(all[i], 0);
    }
    ++points.weights.back();
    distinct.point_of_row[rows[i]] = points.size() - 1;
  }
  return distinct;
}

Labels Subset::pick(const Labels& of_whole) const {
  Labels labels;
  labels.reserve(source.size());
  for (const std::int64_t i : source) labels.push_back(of_whole[i]);
  return labels;
}

Subset draw_rows(const Points& points, std::int64_t rows, RandomKey key) {
  // Selection sampling: take each row with the chance of those wanted among those left.
  Subset subset{{.dimensions = points.dimensions}, {}};
  std::int64_t left = points.total_weight();
  for (std::int64_t i = 0; i < points.size(); ++i) {
    const std::int64_t wanted = rows;
    for (auto copies = static_cast<std::int64_t>(points.weights[i]); copies > 0; --copies, --left) {
      if (key[left].below(left) < rows) --rows;
    }
    if (rows == wanted) continue;
    subset.points.push_back(points[i], static_cast<double>(wanted - rows));
    subset.source.push_back(i);
  }
  return subset;
}

std::int32_t group_count(const Labels& labels) {
  return labels.empty() ? 0 : std::ranges::max(labels) + 1;
}

std::vector<Subset> split_by_label(const Points& points, const Labels& labels) {
  std::vector<Subset> groups(group_count(labels), {{.dimensions = points.dimensions}, {}});
  for (std::int64_t i = 0; i < points.size(); ++i) {
    groups[labels[i]].points.push_back(points[i], points.weights[i]);
    groups[labels[i]].source.push_back(i);
  }
  return groups;
}

Points centres_of(const Points& points, const Labels& labels, std::int64_t groups) {
  Points centres{points.dimensions, std::vector<double>(groups * points.dimensions),
                 std::vector<double>(groups)};
  for (std::int64_t i = 0; i < points.size(); ++i) {
    const std::span<double> sum = centres[labels[i]];
    const double weight = points.weights[i];
    for (std::size_t j = 0; j < sum.size(); ++j) sum[j] += weight * points[i][j];
    centres.weights[labels[i]] += weight;
  }
  for (std::int64_t group = 0; group < groups; ++group) {
    for (double& value : centres[group]) value /= std::max(1.0, centres.weights[group]);
  }
  return centres;
}

}  // namespace lithify
