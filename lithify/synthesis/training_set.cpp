#include "lithify/synthesis/training_set.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/check.h"
#include "lithify/image/noise.h"
#include "lithify/image/resample.h"
#include "lithify/image/stacking.h"
#include "lithify/image/values.h"
#include "lithify/measure/correlation.h"
#include "lithify/measure/variogram.h"

namespace lithify {
namespace {

/// More than a long training run looks at.
constexpr std::int64_t most_pixels = std::int64_t{1} << 27;

bool differ(double a, double b, double tolerance) {
  return std::abs(a - b) > tolerance * std::max(a, b);
}

void check_alike(const std::vector<NamedImage>& images) {
  if (images.empty()) throw InputError("no image was given");
  const NamedImage& first = images.front();
  const NamedImage* scaled = nullptr;
  for (const NamedImage& next : images) {
    const auto& [name, image] = next;
    if (image.type() != first.image.type() || image.channels() != first.image.channels()) {
      throw InputError(
          "{} has {} channel(s) of {}, but {} has {} of {}. Images of one rock must be saved alike",
          name, image.channels(), to_string(image.type()), first.name, first.image.channels(),
          to_string(first.image.type()));
    }
    if (const std::int64_t count = count_undefined(image); count > 0) {
      throw InputError("{} has {} NaN or infinite values. Crop them out with --region", name,
                       count);
    }
    if (!image.voxel_size().x) continue;
    if (!scaled) scaled = &next;
    const double pixel = image.voxel_size().x.value_or(0);
    const double other = scaled->image.voxel_size().x.value_or(0);
    if (differ(pixel, other, 0.02)) {
      throw InputError("{} has pixels of {:.4g} um, but {} of {:.4g} um. Use one magnification",
                       name, pixel, scaled->name, other);
    }
  }
}

/// Two-valued images that disagree on the two values would otherwise be taken for labels.
void check_same_two_values(const std::vector<NamedImage>& images) {
  const auto expected = two_values(images.front().image);
  for (const auto& [name, image] : images) {
    const auto found = two_values(image);
    if (!expected || !found || found == expected) continue;
    throw InputError("{} has the values {} and {}, but {} has {} and {}. Save them alike", name,
                     (*found)[0], (*found)[1], images.front().name, (*expected)[0], (*expected)[1]);
  }
}

void check_size(const std::vector<NamedImage>& images, std::int64_t patch, std::int64_t factor) {
  for (const auto& [name, image] : images) {
    const Shape size{1, image.shape().y / factor, image.shape().x / factor};
    if (std::min(size.y, size.x) >= patch) continue;
    throw InputError("{} is {} pixels{}, smaller than the model's patch of {} x {}", name,
                     to_string(size),
                     factor > 1 ? std::format(" once reduced {} times", factor) : "", patch, patch);
  }
}

std::vector<Image> spaced_slices(const std::vector<NamedImage>& images, const Monitor& monitor) {
  std::int64_t pixels = 0;
  for (const auto& [name, image] : images) pixels += image.shape().size();
  const std::int64_t spacing = divide_up(pixels, most_pixels);
  std::vector<Image> chosen;
  for (const auto& [name, image] : images) {
    if (spacing == 1 || image.shape().z == 1) {
      chosen.push_back(image);
      continue;
    }
    monitor.note(std::format("{} is large, so 1 slice in {} is used", name, spacing));
    for (std::int64_t z = 0; z < image.shape().z; z += spacing) chosen.push_back(image.slice(z));
  }
  return chosen;
}

std::vector<ChannelStatistics> describe_channels(const std::vector<Image>& images,
                                                 const TrainingImages& input) {
  std::vector<ChannelStatistics> channels = channel_statistics(pool_pixels(images));
  for (std::size_t c = 0; c < channels.size(); ++c) {
    channels[c].name = c < input.channel_names.size() ? input.channel_names[c] : std::to_string(c);
    if (channels[c].levels.size() > most_labels)
      channels[c].noise = noise_deviation(images, static_cast<std::int64_t>(c));
    if (channels[c].levels.size() > 1) continue;
    throw InputError("{}{} is constant (every pixel is {}), so it shows no rock",
                     channels.size() > 1 ? std::format("channel {} of ", channels[c].name) : "",
                     input.images.front().name, channels[c].mean);
  }
  return channels;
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
        "the features are large (correlation length {:.0f} px) for so small an image, and will "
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

Symmetries find_symmetries(const TrainingSet& set, const Monitor& monitor) {
  const std::int64_t lag = std::max(1L, std::lround(set.statistics.correlation_length / 2));
  const auto along = [&](std::int64_t y, std::int64_t x) {
    return variogram(set.images, {.y = y * lag, .x = x * lag}, set.statistics.deviations());
  };
  constexpr double tolerance = 0.1;
  const Symmetries symmetries{.mirror = !differ(along(1, 1), along(1, -1), tolerance),
                              .transpose = !differ(along(1, 0), along(0, 1), tolerance)};
  if (!symmetries.mirror || !symmetries.transpose) {
    monitor.note(
        "the images have a preferred direction. Slices keep it, and along z the rock is assumed to "
        "vary like the mean of y and x");
  }
  return symmetries;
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

TrainingSet make_training_set(const TrainingImages& input, std::int64_t patch,
                              std::optional<std::int64_t> downsample, const Monitor& monitor) {
  check_range("--downsample", downsample.value_or(1), 1, 1000);
  check_alike(input.images);
  check_same_two_values(input.images);
  check_size(input.images, patch, downsample.value_or(1));

  TrainingSet set;
  ImageStatistics& statistics = set.statistics;
  set.images = spaced_slices(input.images, monitor);
  statistics.channels = describe_channels(set.images, input);
  const bool is_single = statistics.channels.size() == 1;
  const bool has_labels = is_single && !statistics.is_two_valued() &&
                          statistics.channels.front().levels.size() <= most_labels;
  statistics.downsample = downsample ? *downsample : choose_downsample(set, patch, monitor);
  if (statistics.downsample > 1) {
    for (Image& image : set.images) image = lithify::downsample(image, statistics.downsample);
    // Averaging blends labels, but a volume must have the original ones.
    if (!has_labels) statistics.channels = describe_channels(set.images, input);
  }
  for (const Image& image : set.images) {
    statistics.slices += image.shape().z;
    statistics.pixels += image.shape().size();
  }
  statistics.type = set.images.front().type();
  statistics.voxel_size = generated_voxel_size(set.images);
  statistics.correlation_length = correlation_length(set.images, statistics.deviations());
  statistics.roughness = in_plane_variogram(set.images, 1, statistics.deviations());
  set.symmetries = find_symmetries(set, monitor);
  if (has_labels) {
    monitor.note("labels are modelled as gray levels, so middle ones tend to coat the others");
  } else if (is_single) {
    find_pores(set, input.pore_rule);
  }
  return set;
}

}  // namespace lithify
