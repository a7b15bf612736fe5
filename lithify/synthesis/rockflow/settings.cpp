#include "lithify/synthesis/rockflow/settings.h"

#include <array>

#include "lithify/core/check.h"

namespace lithify::rockflow {

std::string_view to_string(Preset preset) { return preset == Preset::paper ? "paper" : "compact"; }

std::string_view to_string(Interpolation interpolation) {
  return interpolation == Interpolation::anchors ? "anchors" : "smooth";
}

std::string_view to_string(Tone tone) {
  constexpr std::array names = {"histogram", "linear", "porosity", "otsu"};
  return names.at(static_cast<std::size_t>(tone));
}

Settings Settings::of(Preset preset) {
  if (preset == Preset::compact) return {};
  return {.preset = preset,
          .architecture = {.levels = 3, .depth = 32, .hidden = 256, .scaling = Scaling::sigmoid},
          .patch = 128,
          .batch = 4,
          .rate = 5e-4,
          .margin = 0};
}

void Settings::check() const {
  architecture.check();
  check_range(std::format("with {} levels, --patch", architecture.levels), patch,
              2 * architecture.stride(), 1024);
  check_range("--batch", batch, 1, 1024);
  check_range("the margin", margin, 0, 64);
  if (rate <= 0) throw InputError("--rate must be positive, not {}", rate);
  if (patch % architecture.stride() != 0) {
    throw InputError("with {} levels, --patch must be a multiple of {}, not {}",
                     architecture.levels, architecture.stride(), patch);
  }
}

}  // namespace lithify::rockflow
