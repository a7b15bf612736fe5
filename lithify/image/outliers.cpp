#include "lithify/image/outliers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "lithify/core/random.h"
#include "lithify/image/median.h"
#include "lithify/image/stacking.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

struct Spread {
  std::array<double, 2> usual;  ///< Holds 99.8% of a random sample of the values.
  std::array<double, 2> all;
};

Spread find_spread(const ImageSource& gray, const Monitor& monitor) {
  constexpr std::int64_t samples = 10'000;
  constexpr std::int64_t tail = samples / 1000;
  std::vector<double> sample(samples);
  std::array<double, 2> all{NAN, NAN};
  gray.for_each_slab(monitor, "Looking for hot pixels", [&](const Image& slab, std::int64_t z) {
    slab.visit([&](auto values) {
      for (std::int64_t i = 0; i < samples; ++i) {
        const std::int64_t index =
            RandomKey(i).below(gray.shape().size()) - z * gray.shape().slice_size();
        if (index >= 0 && index < std::ssize(values)) sample[i] = values[index];
      }
    });
    const auto [least, most] = value_range(slab);
    all = {std::fmin(all[0], least), std::fmax(all[1], most)};
  });
  std::ranges::nth_element(sample, sample.begin() + tail);
  const double low = sample[tail];
  std::ranges::nth_element(sample, sample.end() - 1 - tail);
  return {.usual = {low, sample[samples - 1 - tail]}, .all = all};
}

/// Whether the values below `limit` mostly lie beside another, as pores' pixels do.
bool form_patches(const ImageSource& gray, double limit, const Monitor& monitor) {
  std::int64_t count = 0;
  std::int64_t joined = 0;
  bool follows_one = false;
  gray.for_each_slab(monitor, "Looking for dead pixels", [&](const Image& slab, std::int64_t z) {
    slab.visit([&](auto values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const bool is_below = values[i] < limit;
        // The very first value has none before it.
        if (is_below && (z > 0 || i > 0)) ++count;
        if (is_below && follows_one) ++joined;
        follows_one = is_below;
      }
    });
  });
  return 2 * joined > count;
}

bool has_impulses(const Image& image, double least, double most) {
  constexpr std::int64_t samples = 100'000;
  const Shape shape = image.shape();
  if (std::min(shape.y, shape.x) < 3) return false;
  return image.visit([&](auto values) {
    std::int64_t lone = 0;
    for (std::int64_t i = 0; i < samples; ++i) {
      const RandomKey key(i);
      const std::int64_t row = key[0].below(shape.z) * shape.y + 1 + key[1].below(shape.y - 2);
      const std::int64_t pixel = row * shape.x + 1 + key[2].below(shape.x - 2);
      const double value = values[pixel];
      if (value != least && value != most) continue;
      const auto is_far = [&](std::int64_t step) {
        return std::min(std::abs(values[pixel - step] - value),
                        std::abs(values[pixel + step] - value)) > (most - least) / 4;
      };
      if (is_far(1) && is_far(shape.x - 1) && is_far(shape.x) && is_far(shape.x + 1)) ++lone;
    }
    return 2000 * lone >= samples;
  });
}

/// `replace(value, channel)` gives each value of a copy.
template <class Replace>
Cleaned replace_values(const Image& image, Replace replace) {
  Cleaned result{.image = copy_of(image)};
  result.image.visit([&]<class T>(std::span<T> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto value = static_cast<T>(replace(values[i], i % image.channels()));
      if (value != values[i]) ++result.changed;
      values[i] = value;
    }
  });
  return result;
}

}  // namespace

std::function<Cleaned(const Image&)> outlier_clamp(const ImageSource& source,
                                                   const Monitor& monitor) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<std::array<double, 2>> usual(source.channels());
  std::vector limits(source.channels(), std::array{-infinity, infinity});
  bool has_outliers = false;
  for (std::int64_t c = 0; c < source.channels(); ++c) {
    const ImageSource gray = source.map([c](const Image& slab) { return channel(slab, c); });
    const Spread spread = find_spread(gray, monitor);
    const auto [low, high] = usual[c] = spread.usual;
    if (low == high) continue;
    const auto [least, most] = spread.all;
    const double floor = low - 20 * (high - low);
    if (least < floor && !form_patches(gray, floor, monitor)) limits[c][0] = floor;
    limits[c][1] = high + 20 * (high - low);
    has_outliers |= least < limits[c][0] || most > limits[c][1];
  }
  if (!has_outliers) return {};
  return [usual, limits](const Image& slab) {
    return replace_values(slab, [&](double value, std::int64_t c) {
      const bool is_outlier = value < limits[c][0] || value > limits[c][1];
      return is_outlier ? std::clamp(value, usual[c][0], usual[c][1]) : value;
    });
  };
}

Cleaned clamp_outliers(const Image& image) {
  const auto clamp = outlier_clamp(image);
  return clamp ? clamp(image) : Cleaned{image};
}

Cleaned remove_impulses(const Image& image) {
  const std::array<double, 2> ends = value_range(image);
  if (!has_impulses(image, ends[0], ends[1])) return {image};
  Cleaned result{.image = copy_of(image)};
  for (std::int64_t z = 0; z < image.shape().z; ++z) {
    const Image medians = median_filter(image.slice(z), 1.75);
    result.image.slice(z).visit([&]<class T>(std::span<T> values) {
      const std::span<const T> replacements = medians.values<T>();
      for (std::size_t i = 0; i < values.size(); ++i) {
        const T value = values[i];
        if (value == ends[0] || value == ends[1]) values[i] = replacements[i];
        if (values[i] != value) ++result.changed;
      }
    });
  }
  return result;
}

Cleaned merge_stray_labels(const Image& image) {
  std::vector<ValueCount> labels = count_values(image, most_labels);
  const auto is_stray = [&](const ValueCount& label) {
    return 2000 * label.count < image.shape().size();
  };
  if (image.channels() > 1 || std::erase_if(labels, is_stray) == 0 || labels.size() < 2)
    return {image};
  return replace_values(image, [&](double value, std::int64_t /*channel*/) {
    return std::ranges::min(labels, {},
                            [&](const ValueCount& label) { return std::abs(label.value - value); })
        .value;
  });
}

}  // namespace lithify
