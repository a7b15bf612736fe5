#include "lithify/image/smooth.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "lithify/core/check.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

std::vector<float> binomial_weights(std::int64_t passes) {
  std::vector<float> weights{1};
  for (std::int64_t step = 0; step < 2 * passes; ++step) {
    weights.push_back(0);
    std::adjacent_difference(weights.begin(), weights.end(), weights.begin(), std::plus());
    for (float& weight : weights) weight /= 2;
  }
  return weights;
}

template <class T>
void add_scaled(const T* values, float weight, std::span<float> sums) {
  for (std::size_t x = 0; x < sums.size(); ++x) sums[x] += weight * static_cast<float>(values[x]);
}

template <class T>
T rounded(float value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    // The largest 32-bit integers round up out of their range as floats.
    constexpr float most = std::numeric_limits<T>::max() - (sizeof(T) == 4 ? 256 : 0);
    return static_cast<T>(std::min(value + (value < 0 ? -0.5F : 0.5F), most));
  }
}

}  // namespace

Image smooth(const Image& image, std::int64_t passes) {
  check_range("the passes of smoothing", passes, 0, most_smoothing_passes);
  if (image.channels() != 1) throw std::logic_error("only one channel can be smoothed");
  if (passes == 0) return image;
  const Shape& shape = image.shape();
  const std::vector<float> weights = binomial_weights(passes);
  Image result(image.layout());
  image.visit([&]<class T>(std::span<const T> values) {
    const auto smooth_rows = [&](Range rows) {
      std::vector<float> padded(shape.x + 2 * passes);
      const std::span<float> columns = std::span(padded).subspan(passes, shape.x);
      std::vector<float> sums(shape.x);
      for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        const std::int64_t top = row - row % shape.y;
        std::ranges::fill(columns, 0);
        for (std::int64_t i = 0; i <= 2 * passes; ++i) {
          const std::int64_t source = std::clamp(row + i - passes, top, top + shape.y - 1);
          add_scaled(&values[source * shape.x], weights[i], columns);
        }
        std::fill_n(padded.begin(), passes, columns.front());
        std::fill_n(padded.rbegin(), passes, columns.back());
        std::ranges::fill(sums, 0);
        for (std::int64_t i = 0; i <= 2 * passes; ++i) add_scaled(&padded[i], weights[i], sums);
        std::ranges::transform(sums, &result.values<T>()[row * shape.x], rounded<T>);
      }
    };
    parallel_blocks(shape.z * shape.y, smooth_rows, 32);
  });
  return result;
}

double noise_left_by_smoothing(std::int64_t passes) {
  const std::vector<float> weights = binomial_weights(passes);
  return std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
}

}  // namespace lithify
