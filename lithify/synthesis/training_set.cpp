#include "lithify/synthesis/training_set.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/check.h"
#include "lithify/image/noise.h"
#include "lithify/image/resample.h"
#include "lithify/image/stacking.h"
#include "lithify/image/values.h"
#include "lithify/measure/correlation.h"
#include "lithify/measure/value_statistics.h"
#include "lithify/measure/variogram.h"

namespace lithify {
namespace {

/// More than a long training run looks at.
constexpr std::int64_t most_pixels = std::int64_t{1} << 27;

bool differ(double a, double b, double tolerance) {
  return std::abs(a - b) > tolerance * std::max(a, b);
}

void take_spaced_slices(const std::vector<NamedImage>& images, TrainingSet& set,
                        const Monitor& monitor) {
  std::int64_t pixels = 0;
  for (const auto& [name, image, plane] : images) pixels += image.shape().size();
  const std::int64_t spacing = divide_up(pixels, most_pixels);
  for (const auto& [name, image, plane] : images) {
    if (spacing == 1 || image.shape().z == 1) {
      set.images.push_back(image);
    } else {
      monitor.note(std::format("{} is large, so 1 slice in {} is used", name, spacing));
      for (std::int64_t z = 0; z < image.shape().z; z += spacing)
        set.images.push_back(image.slice(z));
    }
    set.planes.resize(set.images.size(), plane.value_or(Plane::xy));
  }
}

std::vector<ChannelStatistics> describe_channels(const std::vector<Image>& images,
                                                 const TrainingImages& input) {
  std::vector<ChannelStatistics> channels = channel_statistics(pool_pixels(images));
  for (std::size_t c = 0; c < channels.size(); ++c) {
    channels[c].name = c < input.channel_names.size() ? input.channel_names[c] : std::to_string(c);
    if (channels[c].has_labels()) continue;
    channels[c].noise = noise_deviation(images, static_cast<std::int64_t>(c));
  }
  return channels;
}

/// One model would learn two rocks, as it does from masks that disagree on which value is pore.
void note_unlike_images(const TrainingSet& set, const Monitor& monitor) {
  if (set.images.size() == 1) return;
  std::vector<double> means(set.images.size());
  std::ranges::transform(set.images, means.begin(), [](const Image& image) {
    return channel_statistics(image.slice(0)).front().mean;
  });
  const auto [low, high] = std::ranges::minmax(means);
  if (high - low < 0.8 * set.statistics.channels.front().deviation) return;
  monitor.note(std::format(
      "the images' mean values differ widely, from {:.4g} to {:.4g}. Do they show one rock, with "
      "the same brightness and the same value for pore?",
      low, high));
}

/// A patch should span several correlation lengths, and an image several patches.
std::int64_t choose_downsample(const TrainingSet& set, std::int64_t patch, const Monitor& monitor) {
  const double length = correlation_length(set.images, set.statistics.deviations());
  const double lengths_in_patch = static_cast<double>(patch) / length;
  if (lengths_in_patch >= 4) return 1;
  std::int64_t factor = std::lround(8 / lengths_in_patch);
  double pixels = 0;
  for (const Image& image : set.images) {
    factor = std::min(factor, std::min(image.shape().y, image.shape().x) / (2 * patch));
    pixels += static_cast<double>(image.shape().size());
  }
  factor = std::min(factor, static_cast<std::int64_t>(std::sqrt(pixels)) / (4 * patch));
  if (factor <= 1) {
    monitor.note(std::format(
        "the features are large (correlation length {:.0f} px) for the smallest image, and will "
        "come out too small. A wider field of view would help",
        length));
    return 1;
  }
  monitor.note(std::format(
      "the features are too large for the model (correlation length {:.0f} px), so the images are "
      "reduced {} times and voxels will be that much larger. --downsample overrides this",
      length, factor));
  return factor;
}

/// Segments all the images by one rule.
void find_pores(TrainingSet& set, const PoreRule& rule) {
  const Segmentation all = segment(pool_pixels(set.images), rule);
  std::span<const std::uint8_t> rest = all.pores.values<std::uint8_t>();
  double pore_pixels = 0;
  double chords = 0;
  for (const Image& image : set.images) {
    Mask& mask = set.pores.emplace_back(make_mask(image.shape()));
    std::ranges::copy(rest.first(image.shape().size()), mask.values<std::uint8_t>().begin());
    rest = rest.subspan(image.shape().size());
    const PackedMask packed(mask);
    const double count = porosity(packed) * static_cast<double>(image.shape().size());
    const double length = chord_length(packed, StackKind::sections);
    pore_pixels += count;
    if (std::isfinite(length)) chords += count / length;
  }
  if (chords == 0) throw InputError("the images have only one phase with pore as {}", all.rule);
  ChannelStatistics& values = set.statistics.channels.front();
  const bool is_dark =
      all.pore_value ? *all.pore_value == values.levels.front() : all.shade == PoreShade::dark;
  set.statistics.pores = {all.rule, is_dark,
                          pore_pixels / static_cast<double>(set.statistics.pixels),
                          pore_pixels / chords};
  if (set.statistics.is_two_valued() && !is_dark) {
    std::ranges::reverse(values.levels);
    std::ranges::reverse(values.shares);
  }
}

Symmetries find_symmetries(const TrainingSet& set, bool has_planes) {
  const std::int64_t lag = std::max(1L, std::lround(set.statistics.correlation_length / 2));
  const auto along = [&](std::int64_t y, std::int64_t x) {
    return variogram(set.images, {.y = y * lag, .x = x * lag}, set.statistics.deviations());
  };
  constexpr double tolerance = 0.1;
  return {.mirror = !differ(along(1, 1), along(1, -1), tolerance),
          .transpose = !has_planes && !differ(along(1, 0), along(0, 1), tolerance)};
}

/// The rock is taken to be isotropic, so slices lie one pixel apart.
VoxelSize generated_voxel_size(const std::vector<Image>& images) {
  for (const Image& image : images) {
    const auto [z, y, x] = image.voxel_size();
    if (y && x) return {.z = (*y + *x) / 2, .y = y, .x = x};
  }
  return {};
}

}  // namespace

Image reduce(const Image& image, std::int64_t factor) {
  std::vector<Image> channels(image.channels());
  for (std::int64_t c = 0; c < image.channels(); ++c)
    channels[c] = downsample(channel(image, c), factor);
  return stack_channels(channels);
}

TrainingSet make_training_set(const TrainingImages& input, std::int64_t patch,
                              std::optional<std::int64_t> downsample, const Monitor& monitor) {
  check_range("--downsample", downsample.value_or(1), 1, 1000);

  TrainingSet set;
  ImageStatistics& statistics = set.statistics;
  take_spaced_slices(checked_images(input, patch, downsample.value_or(1), monitor), set, monitor);
  statistics.channels = describe_channels(set.images, input);
  note_unlike_images(set, monitor);
  statistics.downsample = downsample ? *downsample : choose_downsample(set, patch, monitor);
  if (statistics.downsample > 1) {
    for (Image& image : set.images) image = reduce(image, statistics.downsample);
    statistics.channels = describe_channels(set.images, input);
    if (std::ranges::min(statistics.deviations()) == 0) {
      throw InputError("reduced {} times, the images are constant", statistics.downsample);
    }
  }
  for (const Image& image : set.images) {
    statistics.slices += image.shape().z;
    statistics.pixels += image.shape().size();
  }
  statistics.correlations = channel_correlations(pool_pixels(set.images));
  statistics.type = set.images.front().type();
  statistics.voxel_size = generated_voxel_size(set.images);
  statistics.correlation_length = correlation_length(set.images, statistics.deviations());
  statistics.roughness = in_plane_variogram(set.images, 1, statistics.deviations());
  set.symmetries = find_symmetries(set, input.images.front().plane.has_value());
  const bool has_labels = !statistics.is_two_valued() &&
                          std::ranges::any_of(statistics.channels, &ChannelStatistics::has_labels);
  const bool has_rule = input.pore_rule.pore || input.pore_rule.threshold;
  if (statistics.channels.size() == 1 && (has_rule || !has_labels))
    find_pores(set, input.pore_rule);
  return set;
}

}  // namespace lithify
