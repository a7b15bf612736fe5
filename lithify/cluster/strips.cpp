// Distances are sums of squared differences rather than a matrix product and two norms. That costs
// one more instruction a term, but stays accurate for near neighbours far from the origin.

#include "lithify/cluster/strips.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "lithify/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/cluster/strips.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, PointStrips::width / 2> floats;
using Floats = hn::Vec<decltype(floats)>;

HWY_INLINE void add_squares(float coordinate, Floats left, Floats right, Floats& left_sum,
                            Floats& right_sum) {
  const Floats query = hn::Set(floats, coordinate);
  const Floats a = hn::Sub(left, query);
  const Floats b = hn::Sub(right, query);
  left_sum = hn::MulAdd(a, a, left_sum);
  right_sum = hn::MulAdd(b, b, right_sum);
}

void measure_strips(const PointStrips::Queries& queries, const float* strips,
                    std::size_t dimensions, std::size_t count, float* result) {
  constexpr std::size_t width = PointStrips::width;
  const std::size_t lanes = hn::Lanes(floats);
  const auto [q0, q1, q2, q3] = queries;
  for (std::size_t slot = 0; slot < count; slot += 2 * lanes) {
    const float* row = strips + slot / width * width * dimensions + slot % width;
    Floats left0 = hn::Zero(floats);
    Floats left1 = left0;
    Floats left2 = left0;
    Floats left3 = left0;
    Floats right0 = left0;
    Floats right1 = left0;
    Floats right2 = left0;
    Floats right3 = left0;
    HWY_UNROLL(4)
    for (std::size_t j = 0; j < dimensions; ++j) {
      const Floats left = hn::LoadU(floats, row + j * width);
      const Floats right = hn::LoadU(floats, row + j * width + lanes);
      add_squares(q0[j], left, right, left0, right0);
      add_squares(q1[j], left, right, left1, right1);
      add_squares(q2[j], left, right, left2, right2);
      add_squares(q3[j], left, right, left3, right3);
    }
    hn::StoreU(left0, floats, result + slot);
    hn::StoreU(right0, floats, result + slot + lanes);
    hn::StoreU(left1, floats, result + count + slot);
    hn::StoreU(right1, floats, result + count + slot + lanes);
    hn::StoreU(left2, floats, result + 2 * count + slot);
    hn::StoreU(right2, floats, result + 2 * count + slot + lanes);
    hn::StoreU(left3, floats, result + 3 * count + slot);
    hn::StoreU(right3, floats, result + 3 * count + slot + lanes);
  }
}

void keep_least(std::span<const float> squares, std::int32_t label, float* least,
                std::int32_t* labels) {
  constexpr hn::RebindToSigned<decltype(floats)> integers;
  for (std::size_t i = 0; i < squares.size(); i += hn::Lanes(floats)) {
    const Floats next = hn::LoadU(floats, &squares[i]);
    const Floats known = hn::LoadU(floats, least + i);
    hn::StoreU(hn::Min(next, known), floats, least + i);
    hn::StoreU(hn::IfThenElse(hn::RebindMask(integers, hn::Lt(next, known)),
                              hn::Set(integers, label), hn::LoadU(integers, labels + i)),
               integers, labels + i);
  }
}

float add_roots(std::span<const float> squares, const float* weights) {
  Floats sum = hn::Zero(floats);
  for (std::size_t i = 0; i < squares.size(); i += hn::Lanes(floats)) {
    sum = hn::MulAdd(hn::Sqrt(hn::LoadU(floats, &squares[i])), hn::LoadU(floats, weights + i), sum);
  }
  return hn::ReduceSum(floats, sum);
}

std::size_t list_below(std::span<const float> squares, const float* scales, float offset,
                       float limit, std::int32_t* found) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < squares.size(); i += hn::Lanes(floats)) {
    const Floats scale = hn::Add(hn::LoadU(floats, scales + i), hn::Set(floats, offset));
    const auto below =
        hn::Lt(hn::LoadU(floats, &squares[i]), hn::Mul(scale, hn::Set(floats, limit)));
    for (std::uint64_t bits = hn::BitsFromMask(floats, below); bits != 0; bits &= bits - 1) {
      found[count++] = static_cast<std::int32_t>(i) + std::countr_zero(bits);
    }
  }
  return count;
}

float measure_box(std::span<const float> point, const float* box) {
  Floats sum = hn::Zero(floats);
  for (std::size_t j = 0; j < point.size(); j += hn::Lanes(floats)) {
    const Floats x = hn::LoadU(floats, &point[j]);
    const Floats gap = hn::Sub(
        x, hn::Clamp(x, hn::LoadU(floats, box + j), hn::LoadU(floats, box + point.size() + j)));
    sum = hn::MulAdd(gap, gap, sum);
  }
  return hn::ReduceSum(floats, sum);
}

}  // namespace
}  // namespace lithify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify {

HWY_EXPORT(measure_strips);
HWY_EXPORT(keep_least);
HWY_EXPORT(add_roots);
HWY_EXPORT(list_below);
HWY_EXPORT(measure_box);

PointStrips::PointStrips(std::int64_t slots, std::int64_t dimensions)
    : dimensions_(dimensions), values_(whole_strips(slots) * dimensions) {}

PointStrips::PointStrips(const Points& points) : PointStrips(points.size(), points.dimensions) {
  for (std::int64_t i = 0; i < points.size(); ++i) set(i, points[i]);
}

void PointStrips::set(std::int64_t slot, std::span<const double> point) {
  const std::int64_t first = slot / width * width * dimensions_ + slot % width;
  for (std::int64_t j = 0; j < dimensions_; ++j) {
    values_[first + j * width] = static_cast<float>(point[j]);
  }
}

void PointStrips::squared_distances(const Queries& queries, Range slots,
                                    std::span<float> result) const {
  HWY_DYNAMIC_DISPATCH(measure_strips)(queries, &values_[slots.begin * dimensions_], dimensions_,
                                       slots.size(), result.data());
}

PointStrips::Queries queries_from(std::span<const float> points, std::int64_t dimensions,
                                  std::int64_t first) {
  PointStrips::Queries queries{};
  for (std::int64_t i = 0; i < PointStrips::batch; ++i) {
    queries[i] = &points[std::min((first + i) * dimensions, std::ssize(points) - dimensions)];
  }
  return queries;
}

Nearest nearest_centres(const PointStrips& points, std::int64_t count, const Points& centres) {
  constexpr std::int64_t block = 256;
  const std::vector<float> queries(centres.values.begin(), centres.values.end());
  Nearest nearest{Labels(points.slots()),
                  std::vector(points.slots(), std::numeric_limits<float>::infinity())};
  const auto compare = [&](Range slots) {
    std::array<float, PointStrips::batch * block> squares;
    for (std::int32_t i = 0; i < centres.size(); ++i) {
      const std::int64_t row = i % PointStrips::batch;
      if (row == 0) {
        points.squared_distances(queries_from(queries, centres.dimensions, i), slots, squares);
      }
      HWY_DYNAMIC_DISPATCH(keep_least)(std::span(squares).subspan(row * slots.size(), slots.size()),
                                       i, &nearest.squared_distance[slots.begin],
                                       &nearest.centre[slots.begin]);
    }
  };
  parallel_blocks(points.slots(), compare, block);
  nearest.centre.resize(count);
  nearest.squared_distance.resize(count);
  return nearest;
}

float sum_of_roots(std::span<const float> squares, const float* weights) {
  return HWY_DYNAMIC_DISPATCH(add_roots)(squares, weights);
}

std::size_t find_below(std::span<const float> squares, const float* scales, float offset,
                       float limit, std::int32_t* found) {
  return HWY_DYNAMIC_DISPATCH(list_below)(squares, scales, offset, limit, found);
}

float squared_distance_to_box(std::span<const float> point, const float* box) {
  return HWY_DYNAMIC_DISPATCH(measure_box)(point, box);
}

}  // namespace lithify
#endif
