#include "lithify/synthesis/channel_mixing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "lithify/core/parallel.h"
#include "lithify/core/random.h"
#include "lithify/image/stacking.h"
#include "lithify/measure/value_statistics.h"
#include "lithify/synthesis/tone.h"

namespace lithify {
namespace {

Image random_voxels(const Image& fields, std::int64_t count) {
  const std::int64_t channels = fields.channels();
  Image sample({.shape = {1, 1, count}, .channels = channels, .type = DataType::float32});
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t voxel = RandomKey(i).below(fields.shape().size());
    std::copy_n(&fields.values<float>()[voxel * channels], channels,
                &sample.values<float>()[i * channels]);
  }
  return sample;
}

}  // namespace

void mix_channels(Image& fields, const std::vector<double>& mixing) {
  const std::int64_t channels = fields.channels();
  parallel_for(fields.shape().z, [&](std::int64_t z) {
    const std::span<float> values = fields.slice(z).values<float>();
    std::vector<float> voxel(channels);
    for (std::size_t first = 0; first < values.size(); first += channels) {
      std::copy_n(&values[first], channels, voxel.begin());
      for (std::int64_t c = 0; c < channels; ++c) {
        values[first + c] = static_cast<float>(
            std::inner_product(voxel.begin(), voxel.end(), &mixing[c * channels], 0.0));
      }
    }
  });
}

std::vector<double> fit_mixing(const Image& fields, const ImageStatistics& images) {
  const std::int64_t channels = fields.channels();
  const Image sample = random_voxels(fields, 30'000);
  std::vector<double> mixing(channels * channels);
  for (std::int64_t c = 0; c < channels; ++c) mixing[c * channels + c] = 1;
  std::vector<double> best = mixing;
  double least_error = std::numeric_limits<double>::infinity();
  // Small errors are left alone: mixing also blurs the minerals into each other.
  for (int round = 0; round < 40 && least_error > 0.02; ++round) {
    Image mixed = copy_of(sample);
    mix_channels(mixed, mixing);
    const std::vector<double> found =
        channel_correlations(apply_tone(mixed, match_histograms(mixed, images), images.type));
    const std::vector<double> tried = mixing;
    double error = 0;
    for (std::int64_t i = 0; i < channels * channels; ++i) {
      // A channel gains correlation with another by taking in a little of it.
      const double shortfall = images.correlations[i] - found[i];
      error = std::max(error, std::abs(shortfall));
      for (std::int64_t c = 0; c < channels; ++c) {
        mixing[i / channels * channels + c] +=
            shortfall / static_cast<double>(channels) * tried[i % channels * channels + c];
      }
    }
    if (error >= least_error) continue;
    least_error = error;
    best = tried;
  }
  return best;
}

}  // namespace lithify
