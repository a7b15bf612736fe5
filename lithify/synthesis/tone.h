#pragma once

#include <vector>

#include "lithify/core/image.h"
#include "lithify/synthesis/statistics.h"

namespace lithify {

/// A staircase from one channel of a network's field to the values of an image. With one threshold
/// it segments; with many it sets the histogram.
struct ToneCurve {
  std::vector<float> thresholds;  ///< Ascending.
  std::vector<double> levels;     ///< One more: level i is for fields above i thresholds.

  /// std::lower_bound without its branches, which noisy fields would keep mispredicting.
  double level_at(float field) const {
    if (thresholds.empty()) return levels.front();
    std::int64_t first = 0;
    for (std::int64_t count = std::ssize(thresholds); count > 1; count -= count / 2) {
      first += thresholds[first + count / 2] < field ? count / 2 : 0;
    }
    return levels[first + (thresholds[first] < field ? 1 : 0)];
  }
};

/// The curve that gives each level its share of one channel of `fields`.
ToneCurve match_shares(const Image& fields, std::int64_t channel, const std::vector<double>& levels,
                       const std::vector<double>& shares);

/// The curves that give `fields` the training images' histograms, or their porosity.
std::vector<ToneCurve> match_histograms(const Image& fields, const ImageStatistics& images);

/// Applies one curve to each channel of a float32 image.
Image apply_tone(const Image& fields, const std::vector<ToneCurve>& curves, DataType type);

}  // namespace lithify
