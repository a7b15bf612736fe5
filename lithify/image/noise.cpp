// Renewing is Lee's adaptive filter (1980) with its loss made good: of each pixel's difference from
// the local mean, it keeps the share that noise does not explain and draws the rest again.

#include "lithify/image/noise.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lithify/core/median.h"

namespace lithify {
namespace {

constexpr std::int64_t radius = 3;

/// Means over a window of 7 x 7, cut short at the edges.
std::vector<float> local_means(const std::vector<float>& values, const Shape& shape) {
  const auto count = [](std::int64_t i, std::int64_t length) {
    return static_cast<float>(std::min(i + radius, length - 1) - std::max(i - radius, 0L) + 1);
  };
  std::vector<float> weights(shape.x);
  for (std::int64_t x = 0; x < shape.x; ++x) weights[x] = 1 / count(x, shape.x);
  std::vector<float> means(values.size());
  std::vector<float> columns(shape.x + 2 * radius);
  for (std::int64_t y = 0; y < shape.y; ++y) {
    std::ranges::fill(columns, 0);
    for (std::int64_t row = std::max(y - radius, 0L); row <= std::min(y + radius, shape.y - 1);
         ++row) {
      for (std::int64_t x = 0; x < shape.x; ++x) columns[radius + x] += values[row * shape.x + x];
    }
    const float weight = 1 / count(y, shape.y);
    for (std::int64_t x = 0; x < shape.x; ++x) {
      float sum = 0;
      for (std::int64_t i = 0; i <= 2 * radius; ++i) sum += columns[x + i];
      means[y * shape.x + x] = sum * weights[x] * weight;
    }
  }
  return means;
}

}  // namespace

double noise_deviation(std::span<const Image> images, std::int64_t channel) {
  constexpr std::int64_t samples = 100'000;
  std::vector<double> details(samples);
  for (std::int64_t i = 0; i < samples; ++i) {
    const RandomKey key(i);
    const Image& image = images[key[0].below(std::ssize(images))];
    const auto [depth, height, width] = image.shape();
    const std::int64_t pixel =
        (key[1].below(depth) * height + key[2].below(height - 1)) * width + key[3].below(width - 1);
    details[i] = image.visit([&](auto values) {
      const auto at = [&](std::int64_t offset) -> double {
        return values[(pixel + offset) * image.channels() + channel];
      };
      return std::abs(at(0) - at(1) - at(width) + at(width + 1)) / 2;
    });
  }
  constexpr double median_of_normal_magnitude = 0.6745;
  return median_of(details) / median_of_normal_magnitude;
}

void renew_noise(Image slice, std::span<const double> deviations, RandomKey key) {
  const std::span<float> pixels = slice.values<float>();
  const std::int64_t size = slice.shape().size();
  const std::int64_t channels = slice.channels();
  std::vector<float> values(size);
  std::vector<float> squares(size);
  std::vector<float> noise(size);
  for (std::int64_t c = 0; c < channels; ++c) {
    if (deviations[c] == 0) continue;
    for (std::int64_t i = 0; i < size; ++i) {
      values[i] = pixels[i * channels + c];
      squares[i] = values[i] * values[i];
    }
    fill_normal(noise, key[c]);
    const std::vector<float> means = local_means(values, slice.shape());
    const std::vector<float> mean_squares = local_means(squares, slice.shape());
    const std::vector<float> noise_means = local_means(noise, slice.shape());
    // The variance of 49 noisy pixels is often well above the noise's own.
    const auto explained = static_cast<float>(1.5 * deviations[c] * deviations[c]);
    for (std::int64_t i = 0; i < size; ++i) {
      const float variance = std::max(mean_squares[i] - means[i] * means[i], 1e-12F);
      const float lost = std::min(explained, variance);
      values[i] = means[i] + std::sqrt(1 - lost / variance) * (values[i] - means[i]) +
                  std::sqrt(lost) * (noise[i] - noise_means[i]);
    }
    for (std::int64_t i = 0; i < size; ++i) pixels[i * channels + c] = values[i];
  }
}

}  // namespace lithify
