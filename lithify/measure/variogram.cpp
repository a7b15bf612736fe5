#include "lithify/measure/variogram.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "lithify/core/parallel.h"

namespace lithify {
namespace {

/// Over the pairs that start in slice z, with each channel in units of its deviation.
double sum_of_squares(const Image& image, std::int64_t z, const Offset& offset,
                      std::span<const double> deviations) {
  const Shape& shape = image.shape();
  const std::int64_t channels = image.channels();
  const std::int64_t distance = ((offset.z * shape.y + offset.y) * shape.x + offset.x) * channels;
  const Range columns{std::max<std::int64_t>(-offset.x, 0),
                      shape.x - std::max<std::int64_t>(offset.x, 0)};
  return image.visit([&](auto values) {
    double total = 0;
    for (std::int64_t y = 0; y < shape.y - offset.y; ++y) {
      for (std::int64_t c = 0; c < channels; ++c) {
        const std::int64_t row = (z * shape.y + y) * shape.x * channels + c;
        double sum = 0;
        for (std::int64_t x = columns.begin; x < columns.end; ++x) {
          const std::int64_t i = row + x * channels;
          const double difference = static_cast<double>(values[i + distance]) - values[i];
          sum += difference * difference;
        }
        total += sum / (deviations[c] * deviations[c]);
      }
    }
    return total;
  });
}

}  // namespace

double variogram(std::span<const Image> images, const Offset& offset,
                 std::span<const double> deviations) {
  double total = 0;
  std::int64_t pairs = 0;
  for (const Image& image : images) {
    const Shape overlap{image.shape().z - offset.z, image.shape().y - offset.y,
                        image.shape().x - std::abs(offset.x)};
    if (std::min({overlap.z, overlap.y, overlap.x}) < 1) continue;
    std::vector<double> sums(overlap.z);
    parallel_for(overlap.z,
                 [&](auto z) { sums[z] = sum_of_squares(image, z, offset, deviations); });
    total = std::accumulate(sums.begin(), sums.end(), total);
    pairs += overlap.size() * image.channels();
  }
  return total / static_cast<double>(2 * pairs);
}

double in_plane_variogram(std::span<const Image> images, std::int64_t lag,
                          std::span<const double> deviations) {
  return (variogram(images, {.y = lag}, deviations) + variogram(images, {.x = lag}, deviations)) /
         2;
}

double correlation_length(std::span<const Image> images, std::span<const double> deviations) {
  std::int64_t longest = std::numeric_limits<std::int64_t>::max();
  for (const Image& image : images) {
    longest = std::min({longest, image.shape().y / 2, image.shape().x / 2});
  }
  const auto correlation = [&](auto lag) {
    return 1 - in_plane_variogram(images, lag, deviations);
  };
  std::int64_t near = 1;
  double at_near = correlation(near);
  if (at_near < 0.05) return 1;  // all noise
  const double target = at_near / std::numbers::e;
  while (near < longest) {
    const std::int64_t far = std::min(divide_up(3 * near, 2), longest);
    const double at_far = correlation(far);
    if (at_far <= target) return std::lerp(near, far, (at_near - target) / (at_near - at_far));
    near = far;
    at_near = at_far;
  }
  return static_cast<double>(near);
}

}  // namespace lithify
