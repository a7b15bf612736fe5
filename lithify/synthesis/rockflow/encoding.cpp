#include "lithify/synthesis/rockflow/encoding.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lithify/core/parallel.h"
#include "lithify/image/distance.h"

namespace lithify::rockflow {
namespace {

constexpr float distance_scale = 4;     // pixels
constexpr float distance_noise = 0.04;  // hides the steps of the pixel grid from the flow
constexpr std::int32_t far = 32;        // pixels: tanh has long been flat

/// From each pixel to the nearest of the given phase, or about `far` if that is nearer.
std::vector<std::int32_t> squared_distances(const Mask& slice, std::uint8_t phase) {
  const std::span<const std::uint8_t> pores = slice.values<std::uint8_t>();
  const std::int64_t width = slice.shape().x;
  const std::int64_t size = std::ssize(pores);
  std::vector<std::int32_t> result(size);
  for (std::int64_t i = 0; i < size; ++i) {
    const std::int32_t from_above = i < width ? far : std::min(result[i - width] + 1, far);
    result[i] = pores[i] == phase ? 0 : from_above;
  }
  for (std::int64_t i = size - width - 1; i >= 0; --i) {
    result[i] = std::min(result[i], result[i + width] + 1);
  }
  for (std::int32_t& distance : result) distance *= distance;
  LineDistance along_rows;
  for (std::int64_t i = 0; i < size; i += width) along_rows(std::span(result).subspan(i, width));
  return result;
}

void soften_by_distance(const Mask& slice, std::span<float> field) {
  const std::vector<std::int32_t> to_solid = squared_distances(slice, 0);
  const std::vector<std::int32_t> to_pore = squared_distances(slice, 1);
  for (std::size_t i = 0; i < field.size(); ++i) {
    // The boundary lies half a pixel short of the other phase.
    const float distance = std::sqrt(static_cast<float>(to_solid[i] + to_pore[i])) - 0.5F;
    field[i] = std::tanh((to_pore[i] == 0 ? -distance : distance) / distance_scale);
  }
}

void soften_by_blur(const Mask& slice, std::span<float> field) {
  const std::span<const std::uint8_t> pores = slice.values<std::uint8_t>();
  const auto [depth, height, width] = slice.shape();
  for (std::int64_t i = 0; i < std::ssize(field); ++i) {
    int count = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const auto y = std::clamp<std::int64_t>(i / width + tap / 3 - 1, 0, height - 1);
      const auto x = std::clamp<std::int64_t>(i % width + tap % 3 - 1, 0, width - 1);
      count += pores[y * width + x];
    }
    field[i] = std::lerp(0.25F, -0.25F, static_cast<float>(count) / 9);
  }
}

void standardise(const Image& slice, const std::vector<ChannelStatistics>& channels,
                 std::span<float> field) {
  slice.visit([&](auto values) {
    for (std::size_t c = 0; c < channels.size(); ++c) {
      for (std::size_t i = c; i < field.size(); i += channels.size()) {
        field[i] = static_cast<float>((values[i] - channels[c].mean) / channels[c].deviation);
      }
    }
  });
}

}  // namespace

Encoding::Encoding(const ImageStatistics& statistics, Preset preset)
    : channels_(statistics.channels) {
  if (statistics.is_two_valued()) {
    kind_ = preset == Preset::paper ? Kind::blur : Kind::distance;
    steps_ = {(kind_ == Kind::blur ? 1.0 : 2.0) / 256};
    return;
  }
  for (const ChannelStatistics& channel : channels_) {
    steps_.push_back(channel.step / channel.deviation);
  }
}

std::vector<Image> Encoding::fields(const TrainingSet& set) const {
  std::vector<Image> result;
  for (std::size_t i = 0; i < set.images.size(); ++i) {
    const Image& image = set.images[i];
    const Image& fields = result.emplace_back(ImageLayout{
        .shape = image.shape(), .channels = image.channels(), .type = DataType::float32});
    parallel_for(image.shape().z, [&](std::int64_t z) {
      const std::span<float> field = fields.slice(z).values<float>();
      if (kind_ == Kind::gray) standardise(image.slice(z), channels_, field);
      if (kind_ == Kind::distance) soften_by_distance(set.pores[i].slice(z), field);
      if (kind_ == Kind::blur) soften_by_blur(set.pores[i].slice(z), field);
    });
  }
  return result;
}

Image Encoding::with_noise(const Image& fields, RandomKey key) const {
  Image noisy(fields.layout());
  const std::span<const float> clean = fields.values<float>();
  const std::span<float> values = noisy.values<float>();
  const bool is_gaussian = kind_ == Kind::distance;
  if (is_gaussian) {
    fill_normal(values, key);
  } else {
    fill_uniform(values, key);
  }
  for (std::size_t c = 0; c < steps_.size(); ++c) {
    const float centre = is_gaussian ? 0 : 0.5F;
    const float scale = is_gaussian ? distance_noise : static_cast<float>(steps_[c]);
    for (std::size_t i = c; i < values.size(); i += steps_.size()) {
      values[i] = clean[i] + scale * (values[i] - centre);
    }
  }
  return noisy;
}

double Encoding::bits_per_dimension(double loss) const {
  double bits = loss / std::numbers::ln2;
  for (const double step : steps_) bits -= std::log2(step) / static_cast<double>(steps_.size());
  return bits;
}

std::vector<ToneCurve> Encoding::linear_tone() const {
  std::vector<ToneCurve> curves;
  for (const ChannelStatistics& channel : channels_) {
    ToneCurve& curve = curves.emplace_back(std::vector<float>(), channel.levels);
    for (std::size_t i = 0; i + 1 < channel.levels.size(); ++i) {
      const double between = std::midpoint(channel.levels[i], channel.levels[i + 1]);
      curve.thresholds.push_back(static_cast<float>((between - channel.mean) / channel.deviation));
    }
  }
  return curves;
}

}  // namespace lithify::rockflow
