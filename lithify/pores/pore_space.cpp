// Noise is estimated from differences between nearby pixels, by their median, which edges hardly
// affect. Smoothing then grows until the two phases lie nine deviations of the remaining noise
// apart, so that a few pixels in a million cross a threshold midway between them.
//
// Where pores are scarce, Otsu's threshold cuts through the noise of the solid instead. It is then
// taken again among the darker pixels until it is clear of that noise.

#include "lithify/pores/pore_space.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "lithify/core/check.h"
#include "lithify/core/median.h"
#include "lithify/core/parallel.h"
#include "lithify/core/random.h"
#include "lithify/image/multi_otsu.h"
#include "lithify/image/outliers.h"
#include "lithify/image/smooth.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

using Pixels = std::vector<std::int64_t>;
using Values = std::vector<double>;
using Inside = std::optional<SampleMask>;

constexpr std::int64_t sample_size = 400'000;
constexpr std::int64_t noise_lag = 2;  // Next neighbours share noise after JPEG or interpolation.
constexpr double clean_contrast = 9;
constexpr double least_contrast = 4.5;
constexpr double clear_of_noise = 3;

/// One pixel at random from each stretch of the image, which no regular pattern can fool.
Pixels sample_pixels(const Shape& shape, const Inside& inside) {
  const std::int64_t count = inside ? inside->count() : shape.size();
  const std::int64_t stretch = divide_up(count, sample_size);
  Pixels pixels(count / stretch);
  for (std::int64_t i = 0; i < std::ssize(pixels); ++i) {
    pixels[i] = i * stretch + RandomKey(i).below(stretch);
  }
  if (inside) inside->locate(pixels);
  return pixels;
}

Segmentation segment_inside(const Image& image, const PoreRule& rule, const Inside& inside) {
  const PoreValues values = choose_pore_values(values_inside(image, inside), rule);
  const Mask pores = mark_pores(image, values);
  return {values, inside ? clear_outside(pores, *inside) : pores};
}

Values values_at(const Image& image, const Pixels& pixels, std::int64_t offset = 0) {
  Values result(pixels.size());
  image.visit([&](auto values) {
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      result[i] = values[std::min(pixels[i] + offset, std::ssize(values) - 1)];
    }
  });
  return result;
}

double noise_deviation(const Image& image, const Pixels& pixels) {
  constexpr double median_difference = 0.954;  // Of two standard normal values.
  Values differences = values_at(image, pixels);
  std::ranges::transform(differences, values_at(image, pixels, noise_lag), differences.begin(),
                         [](double a, double b) { return std::abs(a - b); });
  return median_of(differences) / median_difference;
}

/// A threshold in values of which the pores are the low ones.
struct Levels {
  double threshold = 0;
  double pore = NAN;  ///< The median of each side, if it has any values.
  double solid = NAN;
  bool is_plain_otsu = false;
};

Levels levels_at(std::span<double> values, double threshold) {
  const auto solid = std::ranges::partition(values, [&](double x) { return x <= threshold; });
  const std::span pore(values.begin(), solid.begin());
  return {threshold, pore.empty() ? NAN : median_of(pore), solid.empty() ? NAN : median_of(solid)};
}

Levels otsu_levels(Values values, std::int64_t classes, double noise) {
  const Values thresholds = multi_otsu_thresholds(values, classes);
  if (classes > 2) {
    std::erase_if(values, [&](double x) { return x > thresholds[1]; });
    return levels_at(values, thresholds[0]);
  }
  Levels levels = levels_at(values, thresholds[0]);
  levels.is_plain_otsu = true;
  while (levels.solid - levels.threshold < clear_of_noise * noise) {
    Values darker = values;
    std::erase_if(darker, [&](double x) { return x > levels.threshold; });
    const double lower = multi_otsu_thresholds(darker, 2)[0];
    if (lower == levels.threshold) break;
    levels = levels_at(values, lower);
  }
  return levels;
}

/// Inside organic matter, its blurred rim would otherwise pass for a class of its own.
void cap_at_median(Values& values) {
  const double median = median_of(values);
  for (double& value : values) value = std::min(value, median);
}

/// Chooses the smoothing and the threshold from some of the pixels, and applies them to all. Empty
/// if nothing stands out from the noise.
std::optional<Segmentation> separate(const Image& image, const Inside& inside, const Pixels& pixels,
                                     const PoreSpaceOptions& options, PoreShade shade) {
  const double sign = shade == PoreShade::dark ? 1 : -1;
  const std::optional<double>& given = options.rule.threshold;
  const double raw_noise = noise_deviation(image, pixels);
  Image smoothed;
  Levels levels;
  double contrast = 0;
  std::int64_t passes = 0;
  for (const std::int64_t tried : {0, 1, 2, 4, 8}) {
    passes = options.smoothing.value_or(tried);
    smoothed = {};
    smoothed = smooth(image, passes);
    Values values = values_at(smoothed, pixels);
    for (double& value : values) value *= sign;
    if (options.shale) cap_at_median(values);
    const double noise = raw_noise * noise_left_by_smoothing(passes);
    levels = given ? levels_at(values, sign * *given)
                   : otsu_levels(std::move(values), options.classes.value_or(2), noise);
    contrast = (levels.solid - levels.pore) / noise;
    if (options.smoothing || contrast >= clean_contrast || std::isnan(contrast)) break;
  }
  if (contrast < least_contrast && !given && !options.smoothing) return std::nullopt;

  // Extreme values that get this far are pores, which segment() would leave out of its threshold.
  if (levels.is_plain_otsu && clamp_outliers(smoothed).changed > 0) {
    levels = {.threshold = std::midpoint(levels.pore, levels.solid)};
  }
  PoreRule rule{.pore = shade, .threshold = given};
  if (!given && (!levels.is_plain_otsu || options.shale)) {
    rule.threshold = sign > 0 ? levels.threshold : std::nextafter(-levels.threshold, -HUGE_VAL);
  }
  Segmentation result = segment_inside(smoothed, rule, inside);
  if (rule.threshold && !given) {
    result.rule.resize(result.rule.rfind(", "));
    result.rule += options.classes ? std::format(", the first of {} Otsu classes", *options.classes)
                                   : ", Otsu's threshold among the pore-like shades";
  }
  if (passes > 0) result.rule += std::format(", after --smooth {}", passes);
  return result;
}

/// Hot and dead pixels are pulled in before smoothing can spread them. But where extreme values of
/// the pores' shade are about all there is to find, they are scarce pores in a clean solid.
Segmentation segment_gray(const Image& image, const Inside& inside, const Pixels& pixels,
                          const PoreSpaceOptions& options, PoreShade shade) {
  constexpr std::int64_t most_spread = 10;  // Of an area, by smoothing.
  const auto [usual, outliers] = options.rule.threshold ? Cleaned{image} : clamp_outliers(image);
  std::optional<Segmentation> result = separate(usual, inside, pixels, options, shade);
  if (outliers > 0) {
    const std::size_t end = shade == PoreShade::dark ? 0 : 1;
    const auto found = result ? std::ranges::count(result->pores.values<std::uint8_t>(), 1) : 0;
    if (found < most_spread * outliers && value_range(usual)[end] != value_range(image)[end]) {
      result = separate(image, inside, pixels, options, shade);
    } else if (result) {
      result->rule += std::format(", without {} extreme value(s)", outliers);
    }
  }
  if (result) return *result;
  throw InputError("no pores stand out from the noise. If there are any, give --threshold");
}

/// The sampled pixels well inside the phase, away from the blur of its edges.
Pixels interior_pixels(const Mask& phase, Pixels pixels) {
  const auto inside = phase.values<std::uint8_t>();
  const std::int64_t down = noise_lag * phase.shape().x;
  std::erase_if(pixels, [&](std::int64_t i) {
    return i < down || i + down >= std::ssize(inside) ||
           (inside[i] & inside[i - down] & inside[i + down] & inside[i - noise_lag] &
            inside[i + noise_lag]) == 0;
  });
  if (pixels.empty()) throw InputError("there is no organic matter to tell the pores from");
  return pixels;
}

/// A weighted sum of red, green and blue in the same type, no less than zero.
Image mix_channels(const Image& image, const std::array<double, 3>& weights) {
  Image mixed({.shape = image.shape(), .type = image.type(), .voxel_size = image.voxel_size()});
  image.visit([&]<class T>(std::span<const T> colours) {
    const std::span<T> values = mixed.values<T>();
    parallel_blocks(std::ssize(values), [&](Range block) {
      for (std::int64_t i = block.begin; i < block.end; ++i) {
        const double sum = std::inner_product(weights.begin(), weights.end(), &colours[3 * i], 0.0);
        values[i] = static_cast<T>(std::max(sum, 0.0));
      }
    });
  });
  return mixed;
}

Segmentation segment_channel(const Image& image, const Inside& inside,
                             const PoreSpaceOptions& options) {
  const PorePhase phase = options.rule.pore.value_or(PoreShade::dark);
  const auto* const shade = std::get_if<PoreShade>(&phase);
  if (shade == nullptr || image.channels() != 1 || !count_values(image, most_labels).empty() ||
      count_undefined(image) > 0) {
    // Asking for the darkest class of a label image says which label is pore.
    PoreRule rule = options.rule;
    if (options.classes || options.shale) rule.pore = phase;
    return segment_inside(image, rule, inside);
  }
  const auto [gray, impulses] = options.smoothing == 0 ? Cleaned{image} : remove_impulses(image);
  Pixels pixels = sample_pixels(image.shape(), inside);
  if (options.shale) {
    pixels = interior_pixels(segment_gray(gray, inside, pixels, {}, *shade).pores, pixels);
  }
  Segmentation result = segment_gray(gray, inside, pixels, options, *shade);
  if (impulses > 0) result.rule += std::format(", without {} salt-and-pepper pixels", impulses);
  return result;
}

/// Whether it is a gray micrograph with something drawn on it, such as a scale bar.
bool is_annotated_gray(const Image& image, const Inside& inside) {
  constexpr double most_drawn = 0.02;
  const Pixels pixels = sample_pixels(image.shape(), inside);
  const std::int64_t coloured = image.visit([&](auto values) {
    return std::ranges::count_if(pixels, [&](std::int64_t i) {
      return values[3 * i] != values[3 * i + 1] || values[3 * i] != values[3 * i + 2];
    });
  });
  return coloured < most_drawn * std::ssize(pixels) && count_values(image, most_labels).empty();
}

Segmentation segment_blue(const Image& image, const Inside& inside, PoreSpaceOptions options) {
  constexpr double faintest_blue = 0.08;  // Of the brightest value.
  const Image blueness = mix_channels(image, {-1, 0, 1});
  const double least = faintest_blue * value_range(image)[1];
  if (value_range(blueness)[1] > least && !is_annotated_gray(image, inside)) {
    options.rule.pore = PoreShade::bright;
    Segmentation result = segment_channel(blueness, inside, options);
    result.rule = "blue epoxy, by blue minus red: " + result.rule;
    if (options.rule.threshold || result.threshold.value_or(least) > least / 2) return result;
  }
  throw InputError(
      "the image is in colour but shows no blue epoxy. Give --pore dark, --pore bright or "
      "--channel");
}

}  // namespace

void check_options(const PoreSpaceOptions& options) {
  constexpr std::int64_t most_classes = 8;
  check_range("--classes", options.classes.value_or(2), 2, most_classes);
  check_range("--smooth", options.smoothing.value_or(0), 0, most_smoothing_passes);
  const std::array ways{options.rule.threshold.has_value(), options.classes.has_value(),
                        options.shale};
  if (std::ranges::count(ways, true) > 1) {
    throw InputError("give only one of --threshold, --classes and --shale");
  }
}

Segmentation find_pore_space(const Image& image, const PoreSpaceOptions& options,
                             const Inside& inside) {
  check_options(options);
  const Image filled = inside ? fill_outside(image, *inside) : image;
  if (filled.channels() != 3) return segment_channel(filled, inside, options);
  if (!options.rule.pore) return segment_blue(filled, inside, options);
  return segment_channel(mix_channels(filled, {0.25, 0.5, 0.25}), inside, options);
}

}  // namespace lithify
