// Worley's cellular texture (1996), with distances to the grains' surfaces instead of their
// centres.

#include "lithify/synthesis/solid/grain_field.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/synthesis/solid/grain_field.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::solid::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> floats;
constexpr std::int64_t lanes = hn::MaxLanes(floats);
/// Rows that share one range of columns, which spares the processor a guess at each row's.
constexpr hn::CappedTag<float, 8> band;
constexpr std::int64_t band_height = hn::MaxLanes(band);

/// A squared distance is `round` times the usual one, plus `flat` times that along the normal.
struct Metric {
  ByAxis<float> cells_per_voxel;
  float round;
  float flat;
};

struct Parabola {
  float scale, centre, least;
};

/// Keeps the three least distances in order, and the label of the least.
HWY_INLINE void add_to_row(const Grain& grain, Parabola square, std::int64_t first, Range columns,
                           float* row, std::int64_t stride) {
  auto along = hn::Iota(floats, static_cast<float>(first + columns.begin));
  for (float* at = row + columns.begin; at < row + columns.end; at += lanes) {
    const auto dx = hn::Sub(along, hn::Set(floats, square.centre));
    along = hn::Add(along, hn::Set(floats, lanes));
    const auto distance =
        hn::Sub(hn::Sqrt(hn::MulAdd(hn::Mul(dx, dx), hn::Set(floats, square.scale),
                                    hn::Set(floats, square.least))),
                hn::Set(floats, grain.radius));
    const auto nearest = hn::Load(floats, at);
    const auto second = hn::Load(floats, at + stride);
    const auto third = hn::Load(floats, at + 2 * stride);
    const auto label = hn::Load(floats, at + 3 * stride);
    hn::Store(hn::Min(nearest, distance), floats, at);
    hn::Store(hn::Min(second, hn::Max(nearest, distance)), floats, at + stride);
    hn::Store(hn::Min(third, hn::Max(second, distance)), floats, at + 2 * stride);
    hn::Store(hn::IfThenElse(hn::Lt(distance, nearest), hn::Set(floats, grain.label), label),
              floats, at + 3 * stride);
  }
}

HWY_INLINE void add_grain(const Grain grain, const Metric metric, const Box& box, std::int64_t z,
                          std::int64_t first_plane, Patch& patch) {
  const auto [per_z, per_y, per_x] = metric.cells_per_voxel;
  const float dz = (static_cast<float>(z - grain.voxel.z) - grain.offset.z) * per_z;
  // A little more than it can be, so that rounding never decides what is left out.
  const float reach = 1.01F * (grain.radius + grain_reach) * (grain.radius + grain_reach);
  const float left = reach / metric.round - dz * dz;
  if (left <= 0) return;
  const std::int64_t top = box.y.begin - grain.voxel.y;
  const std::int64_t first = box.x.begin - grain.voxel.x;
  const auto half_height = static_cast<std::int64_t>(std::sqrt(left) / per_y) + 1;
  const std::int64_t end_row = std::min(patch.height(), half_height + 1 - top);
  const float curvature = metric.round + metric.flat * grain.normal.x * grain.normal.x;
  const float shear = -metric.flat * grain.normal.x / curvature;
  const float scale = curvature * per_x * per_x;
  for (auto y = std::max<std::int64_t>(0, -half_height - top); y < end_row; y += band_height) {
    // Along each row, the squared distance is scale (x - centre)² + least.
    const auto dy =
        hn::Mul(hn::Sub(hn::Iota(band, static_cast<float>(y + top)), hn::Set(band, grain.offset.y)),
                hn::Set(band, per_y));
    const auto along =
        hn::MulAdd(dy, hn::Set(band, grain.normal.y), hn::Set(band, grain.normal.z * dz));
    const auto least = hn::Max(
        hn::Zero(band),
        hn::MulAdd(
            hn::Mul(along, along), hn::Set(band, metric.flat - curvature * shear * shear),
            hn::Mul(hn::MulAdd(dy, dy, hn::Set(band, dz * dz)), hn::Set(band, metric.round))));
    const auto centre =
        hn::MulAdd(along, hn::Set(band, shear / per_x), hn::Set(band, grain.offset.x));
    const float widest = reach - hn::ReduceMin(band, least);
    if (widest <= 0) continue;
    const float half = std::sqrt(widest / scale) + 1;
    const Range columns{
        std::max<std::int64_t>(
            0, static_cast<std::int64_t>(hn::ReduceMin(band, centre) - half) - first) /
            lanes * lanes,
        std::min(patch.width(),
                 static_cast<std::int64_t>(hn::ReduceMax(band, centre) + half) + 1 - first)};
    std::array<float, band_height> leasts;
    std::array<float, band_height> centres;
    hn::StoreU(least, band, leasts.data());
    hn::StoreU(centre, band, centres.data());
    for (std::int64_t i = 0; i < std::min(band_height, end_row - y); ++i) {
      add_to_row(grain, {scale, centres[i], leasts[i]}, first, columns,
                 patch.row(first_plane, y + i), Patch::strip_height * patch.width());
    }
  }
}

void draw_grains(const std::vector<Grain>& grains, const ByAxis<Ruler>& rulers, double flatness,
                 const Box& box, std::int64_t z, std::int64_t first_plane, Patch& patch) {
  const auto round = static_cast<float>(std::pow(flatness, -2.0 / 3));
  Metric metric{{}, round, round * static_cast<float>(flatness * flatness - 1)};
  for (const Axis axis : all_axes)
    metric.cells_per_voxel[axis] = static_cast<float>(1 / rulers[axis].step);
  for (networks::Matrix& strip : patch.strips()) {
    std::fill_n(strip.row(first_plane), 3 * strip.columns(), grain_reach);
    std::fill_n(strip.row(first_plane + 3), strip.columns(), 0.0F);
  }
  for (const Grain& grain : grains) add_grain(grain, metric, box, z, first_plane, patch);
  for (networks::Matrix& strip : patch.strips()) {
    for (std::int64_t x = 0; x < strip.columns(); x += lanes) {
      const auto nearest = hn::Load(floats, strip.row(first_plane) + x);
      const auto standardise = [&](int plane, auto origin, float mean, float deviation) HWY_ATTR {
        float* const at = strip.row(first_plane + plane) + x;
        const auto gap = hn::Sub(hn::Sub(hn::Load(floats, at), origin), hn::Set(floats, mean));
        hn::Store(hn::Mul(gap, hn::Set(floats, 1 / deviation)), floats, at);
      };
      standardise(0, hn::Zero(floats), -0.02F, 0.15F);
      standardise(1, nearest, 0.23F, 0.18F);
      standardise(2, nearest, 0.36F, 0.19F);
    }
  }
}

}  // namespace
}  // namespace lithify::solid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify::solid {

HWY_EXPORT(draw_grains);

void GrainField::draw(std::int64_t z, std::int64_t first_plane, Patch& patch) const {
  HWY_DYNAMIC_DISPATCH(draw_grains)(grains_, rulers_, flatness_, box_, z, first_plane, patch);
}

}  // namespace lithify::solid
#endif
