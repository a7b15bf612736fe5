#include "lithify/cluster/scaling.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lithify/cluster/column_roles.h"
#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

Numbers column_of(const Points& points, std::int64_t column) {
  Numbers values(points.size());
  for (std::int64_t i = 0; i < points.size(); ++i) values[i] = points[i][column];
  return values;
}

template <class Function>
double weighted_mean(const Numbers& values, const Numbers& weights, Function function) {
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += weights[i] * function(values[i]);
    total += weights[i];
  }
  return sum / total;
}

AttributeScale fit(const std::string& name, const Numbers& values, const Numbers& weights) {
  const auto [least, most] = std::ranges::minmax(values);
  if (least == most) return {.name = name, .mean = least, .weight = 0};
  const double mean = weighted_mean(values, weights, std::identity());
  const double deviation =
      std::sqrt(weighted_mean(values, weights, [&](double x) { return (x - mean) * (x - mean); }));
  if (!std::isnormal(deviation)) {
    throw InputError("'{}' runs from {} to {}, which is too extreme to scale", name, least, most);
  }
  return {.name = name, .mean = mean, .deviation = deviation};
}

AttributeScale fit_without_tail(const std::string& name, Numbers values, const Numbers& weights) {
  constexpr double long_tail_skewness = 1;
  constexpr double offset_quantile = 0.1;
  AttributeScale plain = fit(name, values, weights);
  const double skewness = weighted_mean(values, weights, [&](double x) {
    const double z = plain.z_score(x);
    return z * z * z;
  });
  if (skewness < long_tail_skewness || std::ranges::min(values) < 0) return plain;

  // A low value as the offset keeps zeros finite, and is the same in any unit.
  Numbers positive = values;
  std::erase(positive, 0.0);
  const auto low = positive.begin() + std::lround(offset_quantile * (positive.size() - 1));
  std::ranges::nth_element(positive, low);
  for (double& value : values) value = std::log(value + *low);
  AttributeScale logarithmic = fit(name, values, weights);
  logarithmic.log_offset = *low;
  return logarithmic;
}

template <class Fit>
Scaling fit_columns(const Points& raw, const Texts& names, Fit fit_column) {
  Scaling scaling(names.size());
  parallel_for(raw.dimensions, [&](std::int64_t j) {
    scaling[j] = fit_column(names[j], column_of(raw, j), raw.weights);
  });
  return scaling;
}

}  // namespace

double AttributeScale::z_score(double value) const {
  if (log_offset) value = std::log(std::max(value, 0.0) + *log_offset);
  return (value - mean) / deviation;
}

double AttributeScale::value_at(double z_score) const {
  const double value = mean + z_score * deviation;
  return log_offset ? std::max(0.0, std::exp(value) - *log_offset) : value;
}

Scaling fit_z_scores(const Points& raw, const Texts& names) { return fit_columns(raw, names, fit); }

Scaling fit_balanced_scaling(const Points& raw, const Texts& names) {
  constexpr double size_votes = 2;
  Scaling scaling = fit_columns(raw, names, fit_without_tail);
  const auto sizes = static_cast<double>(std::ranges::count_if(names, measures_size));
  for (AttributeScale& scale : scaling) {
    if (measures_size(scale.name)) scale.weight *= std::sqrt(std::min(1.0, size_votes / sizes));
  }
  return scaling;
}

Points apply_scaling(const Scaling& scaling, Points raw) {
  const auto scale_block = [&](Range chunk) {
    for (std::int64_t i = chunk.begin; i < chunk.end; ++i) {
      for (std::size_t j = 0; j < scaling.size(); ++j) {
        raw[i][j] = scaling[j].weight * scaling[j].z_score(raw[i][j]);
      }
    }
  };
  parallel_blocks(raw.size(), scale_block, 1024);
  return raw;
}

}  // namespace lithify
