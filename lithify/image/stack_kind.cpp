// A bare correlation between slices misleads: noise lowers it in a true volume, and a sleeve or
// uneven lighting that all sections share raises it. So the difference between neighbouring slices
// is compared with differences over other distances in the same image.

#include "lithify/image/stack_kind.h"

#include <algorithm>
#include <cmath>

namespace lithify {
namespace {

/// The mean squared difference between voxels `step` apart, wrapping round in y and x, over an
/// even sample of at most 32 x 64 x 256 voxels.
double mean_square_difference(const ImageSource& source, Shape step, const Monitor& monitor) {
  const Shape shape = source.shape();
  const std::int64_t channels = source.channels();
  const std::int64_t depth = shape.z - step.z;
  // Large slices are each a fair sample of the rock, and slow to read.
  const std::int64_t slices = std::clamp<std::int64_t>((1 << 20) / shape.slice_size(), 4, 32);
  const Shape stride{divide_up(depth, slices), divide_up(shape.y, 64), divide_up(shape.x, 256)};
  double sum = 0;
  std::int64_t count = 0;
  const auto add_rows = [&](const auto* here, const auto* there) {
    for (std::int64_t x = 0; x < shape.x; x += stride.x) {
      const std::int64_t moved = x + step.x - (x + step.x < shape.x ? 0 : shape.x);
      for (std::int64_t c = 0; c < channels; ++c) {
        const double difference =
            static_cast<double>(here[x * channels + c]) - there[moved * channels + c];
        if (!std::isfinite(difference)) continue;
        sum += difference * difference;
        ++count;
      }
    }
  };
  for (std::int64_t z = 0; z < depth; z += stride.z) {
    monitor.stop_if_asked();
    const Image here = source.read({z, z + 1});
    const Image there = step.z == 0 ? here : source.read({z + step.z, z + step.z + 1});
    here.visit([&]<class T>(std::span<const T> values) {
      const auto row = [&](std::int64_t y) { return y % shape.y * shape.x * channels; };
      for (std::int64_t y = 0; y < shape.y; y += stride.y)
        add_rows(&values[row(y)], &there.values<T>()[row(y + step.y)]);
    });
  }
  return count == 0 ? 0 : sum / count;
}

}  // namespace

std::string_view to_string(StackKind kind) {
  return kind == StackKind::volume ? "volume" : "sections";
}

StackKind detect_stack_kind(const ImageSource& source, const Monitor& monitor) {
  const Shape shape = source.shape();
  if (shape.z == 1) return StackKind::sections;
  const auto difference = [&](Shape step) { return mean_square_difference(source, step, monitor); };
  const auto within_slices = [&](std::int64_t y, std::int64_t x) {
    return difference({0, std::min(y, shape.y / 2), std::min(x, shape.x / 2)});
  };
  const double neighbours = difference({1, 0, 0});
  // Sections are equally unlike at any distance along the stack.
  if (neighbours <= 0.5 * difference({shape.z / 2, 0, 0})) return StackKind::volume;
  // A thin volume has no far slices, but its slices are as alike as pixels a few steps apart.
  const bool is_volume = neighbours <= within_slices(5, 5) &&
                         neighbours <= 0.7 * within_slices(shape.y / 3, shape.x / 3);
  return is_volume ? StackKind::volume : StackKind::sections;
}

}  // namespace lithify
