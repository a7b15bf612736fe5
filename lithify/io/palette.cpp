#include "lithify/io/palette.h"

#include <algorithm>
#include <cstdlib>

namespace lithify {

bool is_display_ramp(const Palette& palette) {
  if (palette.size() != 256) return false;
  int gradual_steps = 0;
  for (std::size_t i = 1; i < palette.size(); ++i) {
    int step = 0;
    for (int c = 0; c < 3; ++c) step = std::max(step, std::abs(palette[i][c] - palette[i - 1][c]));
    if (step > 0 && step <= 8) ++gradual_steps;
  }
  // Microscopes take some entries of the ramp for the colours of their annotations.
  return gradual_steps >= 192;
}

Image look_up_colours(const Image& indices, Palette palette) {
  palette.resize(256);
  Image colours({.shape = indices.shape(), .channels = 3, .voxel_size = indices.voxel_size()});
  auto next = colours.values<std::uint8_t>().begin();
  for (const std::uint8_t index : indices.values<std::uint8_t>()) {
    next = std::ranges::copy(palette[index], next).out;
  }
  return colours;
}

}  // namespace lithify
