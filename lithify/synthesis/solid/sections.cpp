#include "lithify/synthesis/solid/sections.h"

#include <algorithm>

#include "lithify/core/median.h"
#include "lithify/core/monitored_blocks.h"
#include "lithify/core/stage.h"

namespace lithify::solid {
namespace {

constexpr std::int64_t pool_size = 79;  // A prime, so that any stride visits each section once.

/// At a random place, so that the lattices lie differently in each.
Box random_box(std::int64_t depth, std::int64_t side, RandomKey key) {
  const auto range = [&](int axis, std::int64_t length) -> Range {
    const std::int64_t start = key[-1][axis].below(1 << 16);
    return {start, start + length};
  };
  return {range(0, depth), range(1, side), range(2, side)};
}

}  // namespace

Scales scales_in(Plane plane, Scales scales) {
  const auto [name, normal, down, across] = axes_of(plane);
  const Spacing stretch = scales.stretch;
  scales.stretch = {along(stretch, normal), along(stretch, down), along(stretch, across)};
  return scales;
}

void for_sections(const Recipe& recipe, Plane plane, std::int64_t side, std::int64_t count,
                  RandomKey key, const std::function<void(std::int64_t, Canvas&)>& visit,
                  const Monitor& monitor) {
  const Scales scales = scales_in(plane, recipe.scales);
  const std::int64_t gap = std::llround(0.7 * scales.grain * scales.stretch.z) + 1;
  const auto draw_blocks = [&](Range sections) {
    Canvas canvas(recipe, side, side);
    for (auto first = sections.begin; first < sections.end; first += sections_per_block) {
      const Box box = random_box(gap * (sections_per_block - 1) + 1, side, key[first]);
      Fields fields(scales, box, key[first]);
      for (auto i = first; i < std::min(first + sections_per_block, count); ++i) {
        fields.draw(box.z.begin + gap * (i - first), canvas.inputs);
        visit(i, canvas);
      }
    }
  };
  monitored_blocks(count, 2 * sections_per_block, quiet(monitor), "", draw_blocks);
}

FieldSample::FieldSample(std::int64_t fields, std::int64_t sections, std::int64_t pixels_each)
    : values_(fields, std::vector<float>(sections * pixels_each)), pixels_each_(pixels_each) {}

void FieldSample::take(std::int64_t section, const Patch& fields) {
  // A lattice that is neither in step with the rows nor with the columns.
  const std::int64_t stride = fields.height() * fields.width() / pixels_each_;
  for (std::int64_t i = 0; i < pixels_each_; ++i) {
    const auto [y, x] = std::div(i * stride + i * 7 / 3 % stride, fields.width());
    for (std::int64_t k = 0; k < std::ssize(values_); ++k) {
      values_[k][section * pixels_each_ + i] = fields.row(k, y)[x];
    }
  }
}

std::vector<float> FieldSample::set_levels(Recipe& recipe, double band) const {
  std::vector<float> half_ranges;
  std::vector<bool> is_taken(values_.front().size());
  double left = 1;
  for (std::size_t k = 0; k < values_.size(); ++k) {
    std::vector<float> open;
    for (std::size_t i = 0; i < is_taken.size(); ++i) {
      if (!is_taken[i]) open.push_back(values_[k][i]);
    }
    if (open.empty()) open = values_[k];
    Phase& phase = recipe.phases[k];
    const double below = 1 - phase.share / left;
    const double margin = std::max(band * std::min(below, 1 - below), 20.0 / open.size());
    phase.level = quantile_of<float>(open, below);
    half_ranges.push_back(
        (quantile_of<float>(open, below + margin) - quantile_of<float>(open, below - margin)) / 2);
    left -= phase.share;
    for (std::size_t i = 0; i < is_taken.size(); ++i)
      is_taken[i] = is_taken[i] || values_[k][i] > phase.level;
  }
  return half_ranges;
}

SectionPool::SectionPool(const Recipe& recipe, Plane plane, std::int64_t side, RandomKey key)
    : plane_(plane), key_(key), canvases_(pool_size, Canvas(recipe, side, side)) {}

void SectionPool::renew(std::int64_t step, const Recipe& recipe) {
  for_sections(recipe, plane_, canvases_.front().inputs.width(), pool_size,
               key_[-1][step / steps_per_round],
               [&](std::int64_t i, Canvas& canvas) { std::swap(canvases_[i], canvas); });
}

Canvas& SectionPool::pick(std::int64_t step, std::int64_t i) {
  const std::int64_t stride = 1 + key_[step][1].below(pool_size - 1);
  return canvases_[(key_[step][0].below(pool_size) + i * stride) % pool_size];
}

}  // namespace lithify::solid
