#include "lithify/synthesis/solid/fields.h"

#include "lithify/core/error.h"

namespace lithify::solid {
namespace {

constexpr double fine_grains_per_grain = 2.5;
constexpr double layer_step = 6.3;

ByAxis<Ruler> rulers_of(double step, const Scales& scales, double stretching, const Shape& period) {
  ByAxis<Ruler> rulers;
  for (const Axis axis : all_axes) {
    const double stretched = step * std::pow(along(scales.stretch, axis), stretching);
    rulers[axis] = Ruler::with_step(std::clamp(stretched, 1.0, 1e3), along(period, axis));
  }
  return rulers;
}

}  // namespace

Fields::Fields(const Scales& scales, const Box& box, RandomKey key, const Shape& period)
    : box_(box), key_(key), voxels_(rulers_of(1, scales, 0, period)) {
  grains_.emplace_back(rulers_of(scales.grain, scales, 1, period), scales.flatness, box,
                       key[input::grains]);
  grains_.emplace_back(rulers_of(scales.grain / fine_grains_per_grain, scales, 1, period),
                       scales.flatness, box, key[input::fine_grains]);
  const auto add_noise = [&](double step, double stretching) {
    noise_.emplace_back(rulers_of(step, scales, stretching, period), box,
                        key[input::noise + std::ssize(noise_)]);
  };
  for (const double step : input::noise_steps) add_noise(step, 1);
  for (const double step : input::coarse_noise_steps) add_noise(step * scales.grain, 1);
  add_noise(layer_step, 3);
}

void Fields::draw(std::int64_t z, Patch& patch) {
  grains_[0].draw(z, input::grains, patch);
  grains_[1].draw(z, input::fine_grains, patch);
  for (std::int64_t i = 0; i < std::ssize(noise_); ++i) noise_[i].draw(z, input::noise + i, patch);
  for (std::int64_t plane = input::white; plane < patch.planes(); ++plane) {
    if (plane >= input::edge && plane < input::more_white) continue;
    draw_white_noise(voxels_, box_, key_[plane], z, plane, patch);
  }
}

void check_period(const Scales& scales, const Shape& period) {
  Shape nearest = period;
  for (const Axis axis : all_axes) {
    const double grain = scales.grain * along(scales.stretch, axis);
    const auto fits = [&](std::int64_t length) {
      // With fewer, a grain would be its own neighbour.
      constexpr std::int64_t fewest_grains = 2;
      if (length < 1) return false;
      const Ruler ruler = Ruler::with_step(grain, length);
      return ruler.cells >= fewest_grains && std::abs(ruler.step / grain - 1) <= 0.05;
    };
    std::int64_t& length = along(nearest, axis);
    for (std::int64_t step = 1; !fits(length); ++step) length += step % 2 == 1 ? step : -step;
  }
  if (nearest == period) return;
  throw InputError(
      "a volume of {} cannot wrap round, since whole grains must fit into it. The nearest size "
      "that can is {},{},{}",
      to_string(period), nearest.z, nearest.y, nearest.x);
}

}  // namespace lithify::solid
