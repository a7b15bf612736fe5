#include "lithify/measure/correlation.h"

#include <algorithm>
#include <limits>

#include "lithify/measure/sample_axes.h"

namespace lithify {
namespace {

constexpr int last_chord_lag = 4;

using Length = std::int64_t Shape::*;

PairCounts count_pairs(const PackedMask& pores, StackKind kind, std::int64_t max_lag) {
  PairCounter counter(pores.shape(), kind, max_lag);
  counter.add(pores);
  return counter.counts();
}

double all_pairs(Shape shape, const AxisCounts& axis, Length length, std::int64_t lag) {
  if (!axis.sample_pairs.empty()) return static_cast<double>(axis.sample_pairs[lag]);
  shape.*length -= lag;
  return static_cast<double>(shape.size());
}

}  // namespace

std::int64_t longest_lag_needed(std::int64_t max_lag) {
  check_max_lag(max_lag);
  return std::max<std::int64_t>(max_lag, last_chord_lag);
}

double porosity(const PairCounts& counts) {
  return counts.pores / all_pairs(counts.shape, counts.x, &Shape::x, 0);
}

double porosity(const PackedMask& pores) {
  return porosity(PairCounts{.shape = pores.shape(), .pores = pores.pore_count()});
}

TwoPointCorrelation two_point_correlation(const PairCounts& counts, std::int64_t max_lag) {
  const auto along = [&](const AxisCounts& axis, Length length) {
    std::vector<double> curve;
    for (std::int64_t lag = 0; lag <= max_lag && lag < std::ssize(axis.pairs); ++lag) {
      curve.push_back(axis.pairs[lag] / all_pairs(counts.shape, axis, length, lag));
    }
    return curve;
  };
  return {.z = along(counts.z, &Shape::z),
          .y = along(counts.y, &Shape::y),
          .x = along(counts.x, &Shape::x)};
}

TwoPointCorrelation two_point_correlation(const PackedMask& pores, StackKind kind,
                                          std::int64_t max_lag) {
  return two_point_correlation(count_pairs(pores, kind, longest_lag_needed(max_lag)), max_lag);
}

double chord_length(const PairCounts& counts, const Spacing& spacing) {
  const TwoPointCorrelation correlation = two_point_correlation(counts, last_chord_lag);
  double fall = 0;
  double squares = 0;
  const auto add_axis = [&](const std::vector<double>& curve, double edge) {
    if (curve.size() <= last_chord_lag) return;
    for (int lag = 1; lag <= last_chord_lag; ++lag) {
      fall += lag * (curve[0] - curve[lag]) / edge;
      squares += lag * lag;
    }
  };
  add_axis(correlation.z, spacing.z);
  add_axis(correlation.y, spacing.y);
  add_axis(correlation.x, spacing.x);
  return fall > 0 ? porosity(counts) * squares / fall : std::numeric_limits<double>::quiet_NaN();
}

double chord_length(const PackedMask& pores, StackKind kind, const Spacing& spacing) {
  return chord_length(count_pairs(pores, kind, last_chord_lag), spacing);
}

PhaseChanges phase_changes(const PairCounts& counts) {
  const auto along = [&](const AxisCounts& axis, Length length) -> std::optional<double> {
    if (axis.pairs.size() < 2) return std::nullopt;
    const double all = all_pairs(counts.shape, axis, length, 1);
    if (!axis.sample_pairs.empty()) return (all - axis.pairs[1] - axis.solid_neighbours) / all;
    // Every run of pore voxels ends in two changes, except where it meets a face.
    const std::int64_t runs = counts.pores - axis.pairs[1];
    return (2 * runs - axis.on_faces) / all;
  };
  return {.z = along(counts.z, &Shape::z),
          .y = along(counts.y, &Shape::y),
          .x = along(counts.x, &Shape::x)};
}

PhaseChanges phase_changes(const PackedMask& pores, StackKind kind) {
  return phase_changes(count_pairs(pores, kind, 1));
}

}  // namespace lithify
