#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "lithify/core/random.h"
#include "lithify/core/table.h"

namespace lithify {

using Indices = std::vector<std::int64_t>;

/// A group, counted from 0, for each point.
using Labels = std::vector<std::int32_t>;

/// 0, 1, 2 and so on.
template <class Vector = Indices>
Vector indices_below(std::int64_t count) {
  Vector indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Points with weights. A point of weight w stands for w identical rows of a table.
struct Points {
  std::int64_t dimensions = 0;
  std::vector<double> values{};  ///< Point after point.
  std::vector<double> weights{};

  std::int64_t size() const { return std::ssize(weights); }
  std::int64_t total_weight() const;
  std::span<const double> operator[](std::int64_t i) const {
    return std::span(values).subspan(i * dimensions, dimensions);
  }
  std::span<double> operator[](std::int64_t i) {
    return std::span(values).subspan(i * dimensions, dimensions);
  }
  void push_back(std::span<const double> point, double weight = 1);
};

double squared_distance(std::span<const double> a, std::span<const double> b);

struct DistinctRows {
  Points points;  ///< Sorted, so that the order of the table's rows and columns leaves no trace.
  Indices point_of_row;  ///< -1 for a row that was not asked for.
};

/// The given rows of some columns, identical ones merged. Their cells must be finite.
DistinctRows distinct_rows(const Table& table, const Texts& names, const Indices& rows);

/// Some of a set of points.
struct Subset {
  Points points;
  Indices source;  ///< The index of each in the whole set.

  Labels pick(const Labels& of_whole) const;
};

/// `rows` units of weight drawn at random without replacement, or all if there are no more.
Subset draw_rows(const Points& points, std::int64_t rows, RandomKey key);

/// One more than the largest label.
std::int32_t group_count(const Labels& labels);

std::vector<Subset> split_by_label(const Points& points, const Labels& labels);

/// The mean and the total weight of each group. An empty group lies at the origin.
Points centres_of(const Points& points, const Labels& labels, std::int64_t groups);

}  // namespace lithify
