// Saito and Toriwaki (1994), on whole vectors of voxels. Two sweeps give the distance along the
// slowest axis. Along each other axis, the search moves outwards until the step alone is longer
// than the best distance so far. That costs more than LineDistance in very wide pores, but far less
// in ordinary ones, and nothing in the solid.

#include "lithify/measure/distance_map.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "lithify/core/memory.h"
#include "lithify/core/monitored_blocks.h"
#include "lithify/core/parallel.h"
#include "lithify/measure/sample_axes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/measure/distance_map.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> floats;

/// Counts the steps since the last solid voxel, for some columns of one row.
void sweep_forward(const PackedMask::Word* pores, Range columns, float* steps, float* row) {
  const hn::RebindToUnsigned<decltype(floats)> words;
  const auto lane_bits = hn::Shl(hn::Set(words, 1), hn::Iota(words, 0));
  for (std::int64_t x = columns.begin; x < columns.end; x += hn::Lanes(floats)) {
    const auto bits = hn::Set(words, static_cast<std::uint32_t>(pores[x / 64] >> (x % 64)));
    const auto is_pore = hn::RebindMask(floats, hn::TestBit(bits, lane_bits));
    float* const last = steps + (x - columns.begin);
    const auto next =
        hn::IfThenElseZero(is_pore, hn::Add(hn::LoadU(floats, last), hn::Set(floats, 1)));
    hn::StoreU(next, floats, last);
    hn::StoreU(next, floats, row + x);
  }
}

/// Turns those counts into squared distances to the solid on either side.
void sweep_back(Range columns, float weight, float limit, float* steps, float* row) {
  for (std::int64_t x = columns.begin; x < columns.end; x += hn::Lanes(floats)) {
    float* const last = steps + (x - columns.begin);
    const auto next =
        hn::Min(hn::LoadU(floats, row + x), hn::Add(hn::LoadU(floats, last), hn::Set(floats, 1)));
    hn::StoreU(next, floats, last);
    const auto square = hn::Mul(hn::Mul(next, next), hn::Set(floats, weight));
    hn::StoreU(hn::Min(square, hn::Set(floats, limit)), floats, row + x);
  }
}

/// Lowers each value of a row to the least `from[x + k * step] + weight * k²`, for k from `-before`
/// to `after`.
void search(const float* from, std::int64_t step, std::int64_t before, std::int64_t after,
            float weight, std::span<float> row) {
  const std::int64_t farthest = std::max(before, after);
  for (std::int64_t x = 0; x < std::ssize(row); x += hn::Lanes(floats)) {
    auto best = hn::LoadU(floats, &row[x]);
    const auto is_worth = [&](std::int64_t k) {
      return !hn::AllFalse(floats, hn::Gt(best, hn::Set(floats, weight * (k * k))));
    };
    // Several steps to a test, whose outcome is hard to predict.
    for (std::int64_t first = 1; first <= farthest && is_worth(first); first += 4) {
      for (std::int64_t k = first; k < first + 4; ++k) {
        const auto nearer = hn::Min(hn::LoadU(floats, from + x - std::min(k, before) * step),
                                    hn::LoadU(floats, from + x + std::min(k, after) * step));
        best = hn::Min(best, hn::Add(nearer, hn::Set(floats, weight * (k * k))));
      }
    }
    hn::StoreU(best, floats, &row[x]);
  }
}

}  // namespace
}  // namespace lithify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify {

HWY_EXPORT(sweep_forward);
HWY_EXPORT(sweep_back);
HWY_EXPORT(search);

namespace {

constexpr std::int64_t most_lanes = 16;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Whole vectors, with at least two zeros after the row.
std::int64_t padded_width(const Shape& shape) {
  return divide_up(shape.x + 2, most_lanes) * most_lanes;
}

float weight_of(double edge, double unit) { return static_cast<float>(std::pow(edge / unit, 2)); }

}  // namespace

DistanceMap::DistanceMap(const PackedMask& pores, StackKind kind, const Spacing& spacing,
                         const Monitor& monitor)
    : shape_(pores.shape()),
      kind_(kind),
      unit_(shortest_edge(spacing, kind)),
      weights_{kind == StackKind::volume ? weight_of(spacing.z, unit_) : 1,
               weight_of(spacing.y, unit_), weight_of(spacing.x, unit_)},
      row_step_(padded_width(shape_)),
      slice_step_((shape_.y + 2) * row_step_),
      margin_(2 * (steps().z + row_step_) + most_lanes) {
  const std::shared_ptr<std::byte> bytes = allocate_bytes(index_count() * sizeof(float));
  squares_ = {bytes, reinterpret_cast<float*>(bytes.get())};
  std::fill_n(squares_.get(), margin_, 0.0F);
  std::fill_n(squares_.get() + index(shape_.z, 0, 0), margin_, 0.0F);
  for (std::int64_t z = 0; z < shape_.z; ++z) {
    std::fill_n(squares_.get() + index(z, shape_.y, 0), 2 * row_step_, 0.0F);
  }
  sweep_first_axis(pores, monitor);
  search_other_axes(monitor);
}

double DistanceMap::memory(const Shape& shape, StackKind kind) {
  // A volume has two slices of zeros at each end, and each thread copies the slice that it is on.
  const std::int64_t extra =
      kind == StackKind::volume ? 4 + std::min<std::int64_t>(shape.z, thread_count()) : 0;
  return sizeof(float) * static_cast<double>(shape.z + extra) * (shape.y + 2) * padded_width(shape);
}

std::int64_t DistanceMap::coordinate(std::int64_t index, Axis axis) const {
  index -= margin_;
  if (axis == Axis::z) return index / slice_step_;
  return axis == Axis::y ? index % slice_step_ / row_step_ : index % row_step_;
}

void DistanceMap::sweep_first_axis(const PackedMask& pores, const Monitor& monitor) {
  const bool is_volume = kind_ == StackKind::volume;
  const Axis axis = is_volume ? Axis::z : Axis::y;
  float diagonal = is_volume ? weights_.z * shape_.z * shape_.z : 0;
  diagonal += weights_.y * shape_.y * shape_.y + weights_.x * shape_.x * shape_.x;

  // A task takes some columns of a section, or some rows of a volume: enough to stream from memory.
  const std::int64_t width = is_volume ? row_step_ : std::min<std::int64_t>(row_step_, 1024);
  const std::int64_t strips = divide_up(shape_.x, width);
  const auto sweep = [&](Range tasks) {
    const std::int64_t begin = tasks.begin % strips * width;
    const Range columns{begin, std::min(begin + width, shape_.x)};
    std::vector<float> steps(tasks.size() * width, infinity);
    const auto for_rows_at = [&](std::int64_t i, auto visit) {
      for (std::int64_t task = tasks.begin; task < tasks.end; ++task) {
        const std::int64_t z = is_volume ? i : task / strips;
        const std::int64_t y = is_volume ? task : i;
        visit(pores.row(z, y), &steps[(task - tasks.begin) * width],
              squares_.get() + index(z, y, 0));
      }
    };
    for (std::int64_t i = 0; i < along(shape_, axis); ++i) {
      for_rows_at(i, [&](const PackedMask::Word* bits, float* last, float* row) {
        if (columns.end == shape_.x) std::fill(row + shape_.x, row + row_step_, 0.0F);
        HWY_DYNAMIC_DISPATCH(sweep_forward)(bits, columns, last, row);
      });
    }
    for (std::int64_t i = along(shape_, axis) - 1; i >= 0; --i) {
      for_rows_at(i, [&](auto, float* last, float* row) {
        HWY_DYNAMIC_DISPATCH(sweep_back)(columns, weights_[axis], diagonal, last, row);
      });
    }
  };
  monitored_blocks(is_volume ? shape_.y : shape_.z * strips, is_volume ? divide_up(4096, width) : 1,
                   monitor, "Finding pore walls", sweep);
}

void DistanceMap::search_other_axes(const Monitor& monitor) {
  const bool is_volume = kind_ == StackKind::volume;
  const auto search_rows = [&](Range rows) {
    std::vector<float> slice;
    if (is_volume) {
      const float* const first = squares_.get() + index(rows.begin / shape_.y, 0, 0);
      slice.assign(first, first + slice_step_);
    }
    std::vector<float> line(3 * row_step_, infinity);
    for (std::int64_t i = rows.begin; i < rows.end; ++i) {
      const std::int64_t y = i % shape_.y;
      const std::span<float> row(squares_.get() + index(i / shape_.y, y, 0), shape_.x);
      const auto lower = HWY_DYNAMIC_DISPATCH(search);
      if (is_volume) lower(&slice[y * row_step_], row_step_, y, shape_.y - 1 - y, weights_.y, row);
      std::ranges::copy(row, &line[row_step_]);
      lower(&line[row_step_], 1, shape_.x - 1, shape_.x - 1, weights_.x, row);
    }
  };
  monitored_blocks(shape_.z * shape_.y, is_volume ? shape_.y : 32, monitor, "Measuring distances",
                   search_rows);
}

}  // namespace lithify
#endif
