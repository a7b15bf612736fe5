#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/core/shape.h"

namespace lithify {

/// Points in single precision, laid out for computing many distances at once: in strips of 32
/// slots, coordinate after coordinate. All the heavy arithmetic of clustering goes through here.
class PointStrips {
 public:
  static constexpr std::int64_t width = 32;
  static constexpr std::int64_t batch = 4;

  /// Points to measure from. Repeat one to fill the batch.
  using Queries = std::array<const float*, batch>;

  /// At least `slots` slots, all at the origin.
  PointStrips(std::int64_t slots, std::int64_t dimensions);
  explicit PointStrips(const Points& points);

  static std::int64_t whole_strips(std::int64_t slots) { return divide_up(slots, width) * width; }
  std::int64_t slots() const { return std::ssize(values_) / dimensions_; }
  void set(std::int64_t slot, std::span<const double> point);

  /// Writes a row of `slots.size()` squared distances for each query. `slots` is whole strips.
  void squared_distances(const Queries& queries, Range slots, std::span<float> result) const;

 private:
  std::int64_t dimensions_;
  std::vector<float> values_;
};

/// Rows `first` onwards of single-precision points, with the last repeated if they run out.
PointStrips::Queries queries_from(std::span<const float> points, std::int64_t dimensions,
                                  std::int64_t first);

struct Nearest {
  Labels centre;
  std::vector<float> squared_distance;
};

/// The nearest of some centres to each of the first `count` points.
Nearest nearest_centres(const PointStrips& points, std::int64_t count, const Points& centres);

// Passes over one row of squared distances, a whole number of strips long.

/// The sum of `weights[i] * sqrt(squares[i])`.
float sum_of_roots(std::span<const float> squares, const float* weights);

/// Lists each i where `squares[i] < limit * (offset + scales[i])`, and returns how many there are.
std::size_t find_below(std::span<const float> squares, const float* scales, float offset,
                       float limit, std::int32_t* found);

/// The squared distance from a point to a box. `point` is padded to a multiple of 16 coordinates,
/// and `box` holds that many lower bounds and then that many upper ones.
float squared_distance_to_box(std::span<const float> point, const float* box);

}  // namespace lithify
