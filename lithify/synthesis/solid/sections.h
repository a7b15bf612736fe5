#pragma once

// Generated sections, for training and calibrating.

#include <functional>
#include <span>

#include "lithify/core/monitor.h"
#include "lithify/core/plane.h"
#include "lithify/synthesis/solid/painter.h"

namespace lithify::solid {

/// The scales with which xy slices look like sections in `plane`.
Scales scales_in(Plane plane, Scales scales);

/// Calls `visit(i, canvas)` in parallel for `count` square sections whose inputs are drawn. Each
/// run of sections_per_block comes from one volume.
void for_sections(const Recipe& recipe, Plane plane, std::int64_t side, std::int64_t count,
                  RandomKey key, const std::function<void(std::int64_t, Canvas&)>& visit,
                  const Monitor& monitor = {});
inline constexpr std::int64_t sections_per_block = 4;

/// The values of all fields at some pixels.
class FieldSample {
 public:
  FieldSample(std::int64_t fields, std::int64_t sections, std::int64_t pixels_each);

  /// Threads may take different sections at once.
  void take(std::int64_t section, const Patch& fields);

  /// Sets the levels that give each phase its share. Returns, for each field, half the range round
  /// its level that holds `band` of its rarer side.
  std::vector<float> set_levels(Recipe& recipe, double band = 0.1) const;

  std::span<const float> field(std::int64_t k) const { return values_[k]; }

 private:
  std::vector<std::vector<float>> values_;
  std::int64_t pixels_each_;
};

/// Sections whose inputs serve for a round of steps, since drawing them costs more than a step.
class SectionPool {
 public:
  static constexpr std::int64_t steps_per_round = 32;

  SectionPool(const Recipe& recipe, Plane plane, std::int64_t side, RandomKey key);

  /// Draws the sections of the round that holds this step.
  void renew(std::int64_t step, const Recipe& recipe);

  /// Section `i` of a step's batch. All those of one step are different.
  Canvas& pick(std::int64_t step, std::int64_t i);

 private:
  Plane plane_;
  RandomKey key_;
  std::vector<Canvas> canvases_;
};

}  // namespace lithify::solid
