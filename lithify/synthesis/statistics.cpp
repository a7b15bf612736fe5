#include "lithify/synthesis/statistics.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "lithify/core/random.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

constexpr std::int64_t most_levels = 4096;

std::vector<ValueCount> histogram(const Image& image, std::int64_t channel_index) {
  // Labels are counted exactly, so that a sample cannot miss a rare one.
  std::vector<ValueCount> counts = count_values(channel(image, channel_index), most_labels);
  if (!counts.empty()) return counts;
  const std::vector<double> sorted = sorted_values(image, channel_index);
  const auto add = [&](double value) {
    if (counts.empty() || counts.back().value != value) counts.push_back({.value = value});
    ++counts.back().count;
  };
  std::ranges::for_each(sorted, add);
  if (std::ssize(counts) <= most_levels) return counts;
  counts.clear();
  for (std::int64_t i = 0; i < most_levels; ++i) {
    add(sorted[(2 * i + 1) * std::ssize(sorted) / (2 * most_levels)]);
  }
  return counts;
}

/// For labels, the smallest gap. For other whole numbers, the largest step that they all lie on: 16
/// for 12 bits saved as 16.
double step_between(const std::vector<double>& levels) {
  const double range = levels.back() - levels.front();
  double smallest = range;
  std::int64_t divisor = 0;
  bool are_whole = range <= 0x1p32;
  for (std::size_t i = 1; i < levels.size(); ++i) {
    const double gap = levels[i] - levels[i - 1];
    smallest = std::min(smallest, gap);
    are_whole = are_whole && gap == std::round(gap);
    if (are_whole) divisor = std::gcd(divisor, static_cast<std::int64_t>(gap));
  }
  if (levels.size() <= most_labels) return smallest;
  return are_whole ? static_cast<double>(divisor) : range / 65535;
}

}  // namespace

bool ChannelStatistics::has_labels() const { return levels.size() <= most_labels; }

std::vector<double> ImageStatistics::deviations() const {
  std::vector<double> result(channels.size());
  std::ranges::transform(channels, result.begin(), &ChannelStatistics::deviation);
  return result;
}

std::string ImageStatistics::kind() const {
  if (is_two_valued()) return "two-valued";
  if (channels.size() == 1)
    return std::format("{} {}", to_string(type), channels[0].has_labels() ? "label" : "gray");
  return std::format("{}-channel {}", channels.size(), to_string(type));
}

std::vector<ChannelStatistics> channel_statistics(const Image& image) {
  std::vector<ChannelStatistics> channels(image.channels());
  for (std::int64_t c = 0; c < image.channels(); ++c) {
    const std::vector<ValueCount> counts = histogram(image, c);
    double total = 0;
    for (const ValueCount& entry : counts) total += static_cast<double>(entry.count);
    ChannelStatistics& result = channels[c];
    for (const auto& [value, count] : counts) {
      result.levels.push_back(value);
      result.shares.push_back(static_cast<double>(count) / total);
      result.mean += value * result.shares.back();
    }
    double variance = 0;
    for (const auto& [value, count] : counts) {
      variance += std::pow(value - result.mean, 2) * static_cast<double>(count) / total;
    }
    result.deviation = std::sqrt(variance);
    result.step = step_between(result.levels);
  }
  return channels;
}

std::vector<double> sorted_values(const Image& image, std::int64_t channel) {
  const std::int64_t stride = divide_up(image.shape().size(), 4'000'000);
  std::vector<double> values(image.shape().size() / stride);
  image.visit([&](auto stored) {
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      // A fixed stride could fall in step with the rows.
      const std::int64_t pixel = i * stride + RandomKey(i).below(stride);
      values[i] = stored[pixel * image.channels() + channel];
    }
  });
  hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
  return values;
}

}  // namespace lithify
