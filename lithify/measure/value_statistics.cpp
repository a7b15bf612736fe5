#include "lithify/measure/value_statistics.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/parallel.h"
#include "lithify/core/random.h"
#include "lithify/image/values.h"
#include "lithify/measure/block_sums.h"
#include "lithify/measure/sample_axes.h"

namespace lithify {
namespace {

/// As sum_over_blocks, but adds the blocks in order, so that threads cannot change the rounding.
std::vector<double> ordered_sums(std::int64_t length, std::int64_t count,
                                 const std::function<void(Range, std::vector<double>&)>& add) {
  constexpr std::int64_t blocks = 64;
  std::vector<std::vector<double>> parts(blocks);
  parallel_for(blocks, [&](std::int64_t i) {
    parts[i].resize(length);
    add({i * count / blocks, (i + 1) * count / blocks}, parts[i]);
  });
  std::vector<double> totals(length);
  for (const auto& part : parts) std::ranges::transform(totals, part, totals.begin(), std::plus());
  return totals;
}

/// The mean of (value - origin)^power over an image of one channel.
template <int Power>
double moment(const Image& image, double origin) {
  const auto add = [&](Range block, std::vector<double>& sums) {
    sums[0] = image.visit([&](auto values) {
      double sum = 0;
      for (const double value : values.subspan(block.begin, block.size()))
        sum += std::pow(value - origin, Power);
      return sum;
    });
  };
  return ordered_sums(1, image.shape().size(), add)[0] / image.shape().size();
}

ValueHistogram histogram_of(const Image& image, double low, double high) {
  constexpr std::int64_t most_bins = 256;
  ValueHistogram result{.first_edge = low, .bin_width = high / most_bins - low / most_bins};
  std::int64_t bins = most_bins;
  if (!is_floating_point(image.type()) || result.bin_width == 0) {
    // Bins that held unequal numbers of whole values would look like a comb.
    result = {.first_edge = low - 0.5, .bin_width = std::ceil((high - low + 1) / most_bins)};
    bins = static_cast<std::int64_t>((high - low) / result.bin_width) + 1;
  }
  const auto add = [&](Range block, Counts& counts) {
    image.visit([&](auto values) {
      for (const double value : values.subspan(block.begin, block.size())) {
        const double bin = (value - result.first_edge) / result.bin_width;
        ++counts[static_cast<std::int64_t>(std::min<double>(bin, bins - 1))];
      }
    });
  };
  for (const std::int64_t count : sum_over_blocks(bins, image.shape().size(), 1 << 16, add)) {
    result.shares.push_back(static_cast<double>(count) / image.shape().size());
  }
  return result;
}

/// variogram() would read the whole image for each lag. This copies each line once for all lags.
std::vector<double> autocorrelation(const Image& image, Axis axis, const ChannelValues& channel,
                                    std::int64_t max_lag) {
  const Shape& shape = image.shape();
  const std::int64_t length = along(shape, axis);
  const std::int64_t step = ByAxis<std::int64_t>{shape.slice_size(), shape.x, 1}[axis];
  const std::int64_t lags = std::min(max_lag, length - 1) + 1;
  const std::int64_t stride = std::min(divide_up(shape.size(), 1 << 22), shape.size() / length);
  const std::int64_t lines = shape.size() / length / stride;
  const auto add = [&](Range block, std::vector<double>& sums) {
    std::vector<double> line(length);
    for (std::int64_t i = block.begin; i < block.end; ++i) {
      // A fixed stride could fall in step with the rows.
      const std::int64_t chosen = i * stride + RandomKey(i).below(stride);
      const std::int64_t first = chosen / step * step * length + chosen % step;
      image.visit([&](auto values) {
        for (std::int64_t j = 0; j < length; ++j)
          line[j] = values[first + j * step] / channel.deviation;
      });
      for (std::int64_t j = 0; j < length; ++j) {
        const double value = line[j];
        const std::int64_t end = std::min(lags, length - j);
        for (std::int64_t lag = 0; lag < end; ++lag)
          sums[lag] += std::pow(line[j + lag] - value, 2);
      }
    }
  };
  std::vector<double> curve = ordered_sums(lags, lines, add);
  for (std::int64_t lag = 0; lag < lags; ++lag)
    curve[lag] = 1 - curve[lag] / (2 * lines * (length - lag));
  return curve;
}

ChannelValues describe_channel(const Image& image, StackKind kind, std::int64_t max_lag,
                               const Monitor& monitor) {
  const auto [low, high] = value_range(image);
  ChannelValues result{.mean = low + moment<1>(image, low),
                       .histogram = histogram_of(image, low, high)};
  result.deviation = std::sqrt(moment<2>(image, result.mean));
  if (result.deviation == 0) return result;
  for (const Axis axis : axes_of(kind)) {
    monitor.stop_if_asked();
    result.autocorrelation[axis] = autocorrelation(image, axis, result, max_lag);
  }
  return result;
}

}  // namespace

std::vector<PhaseFraction> phase_fractions(const std::vector<ValueCount>& labels) {
  double total = 0;
  for (const ValueCount& label : labels) total += label.count;
  std::vector<PhaseFraction> phases;
  phases.reserve(labels.size());
  for (const auto& [value, count] : labels) phases.push_back({value, count / total});
  return phases;
}

ValueStatistics value_statistics(const Image& image, StackKind kind, std::int64_t max_lag,
                                 const Monitor& monitor) {
  check_max_lag(max_lag);
  if (const std::int64_t undefined = count_undefined(image); undefined > 0) {
    throw InputError("the image has no statistics, since {} of its values are NaN or infinite",
                     undefined);
  }
  ValueStatistics result{.channel_correlations = channel_correlations(image)};
  if (image.channels() == 1) result.phases = phase_fractions(count_values(image, most_labels));
  for (std::int64_t c = 0; c < image.channels(); ++c) {
    monitor.report({"Describing values", static_cast<double>(c) / image.channels()});
    result.channels.push_back(describe_channel(channel(image, c), kind, max_lag, monitor));
  }
  return result;
}

std::vector<double> channel_correlations(const Image& image) {
  const std::int64_t channels = image.channels();
  if (channels == 1) return {1};
  const auto count = static_cast<double>(image.shape().size());
  std::vector<double> means(channels);
  std::vector<double> products(channels * channels);
  image.visit([&](auto values) {
    for (std::size_t i = 0; i < values.size(); ++i) means[i % channels] += values[i] / count;
    for (std::size_t first = 0; first < values.size(); first += channels) {
      for (std::int64_t a = 0; a < channels; ++a) {
        for (std::int64_t b = 0; b < channels; ++b) {
          products[a * channels + b] +=
              (values[first + a] - means[a]) * (values[first + b] - means[b]);
        }
      }
    }
  });
  std::vector<double> correlations(products.size());
  for (std::int64_t i = 0; i < std::ssize(products); ++i) {
    const double variances =
        products[i / channels * (channels + 1)] * products[i % channels * (channels + 1)];
    if (variances > 0) correlations[i] = products[i] / std::sqrt(variances);
  }
  return correlations;
}

}  // namespace lithify
