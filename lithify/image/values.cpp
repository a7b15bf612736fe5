#include "lithify/image/values.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

/// Calls `task` with successive parts of the values, in parallel.
template <class Task>
void for_each_part(const Image& image, Task task) {
  image.visit([&](auto values) {
    parallel_blocks(std::ssize(values),
                    [&](Range block) { task(values.subspan(block.begin, block.size())); });
  });
}

template <class Task>
void for_each_part(const ImageSource& source, const Monitor& monitor, const std::string& stage,
                   Task task) {
  source.for_each_slab(monitor, stage,
                       [&](const Image& slab, std::int64_t /*z*/) { for_each_part(slab, task); });
}

template <class T>
std::int64_t count_equal(std::span<const T> values, T wanted) {
  // A tally of one byte lets the loop compare a whole vector of bytes at a time.
  constexpr std::size_t run = 240;
  std::int64_t count = 0;
  for (; values.size() >= run; values = values.subspan(run)) {
    std::uint8_t tally = 0;
    for (std::size_t i = 0; i < run; ++i) tally += values[i] == wanted ? 1 : 0;
    count += tally;
  }
  return count + std::ranges::count(values, wanted);
}

template <class T>
std::vector<ValueCount> count_part(std::span<const T> values, std::size_t most) {
  std::vector<ValueCount> counts;
  const auto is_new = [&](T value) {
    return std::ranges::count(counts, value, &ValueCount::value) == 0;
  };
  for (auto uncounted = std::ssize(values); uncounted > 0; uncounted -= counts.back().count) {
    values = {std::ranges::find_if(values, is_new), values.end()};
    // NaN equals nothing, so it is found again and again until it exceeds the limit.
    if (counts.size() == most) return {};
    counts.push_back({static_cast<double>(values[0]), count_equal(values, values[0])});
  }
  return counts;
}

template <class T>
bool is_finite(T value) {
  return std::is_integral_v<T> || std::isfinite(value);
}

}  // namespace

std::vector<ValueCount> count_values(const ImageSource& source, std::size_t most,
                                     const Monitor& monitor) {
  std::map<double, std::int64_t> totals;
  std::mutex mutex;
  std::atomic<bool> too_many = false;
  const auto add_part = [&](auto values) {
    if (too_many) return;
    const std::vector<ValueCount> counts = count_part(values, most);
    const std::scoped_lock lock(mutex);
    for (const auto [value, count] : counts) totals[value] += count;
    if (counts.empty() || totals.size() > most) too_many = true;
  };
  source.all_slabs(monitor, "Counting values", [&](const Image& slab) {
    for_each_part(slab, add_part);
    return !too_many;
  });
  std::vector<ValueCount> counts;
  if (too_many) return counts;
  counts.reserve(totals.size());
  for (const auto [value, count] : totals) counts.push_back({value, count});
  return counts;
}

std::optional<std::array<double, 2>> two_values(const Image& image) {
  if (image.channels() != 1) return std::nullopt;
  const std::vector<ValueCount> counts = count_values(image, 2);
  if (counts.size() != 2) return std::nullopt;
  return std::array{counts[0].value, counts[1].value};
}

std::array<double, 2> value_range(const ImageSource& source, const Monitor& monitor) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  std::array range{none, none};
  std::mutex mutex;
  for_each_part(source, monitor, "Finding the range of values",
                [&]<class T>(std::span<const T> values) {
                  T low = std::numeric_limits<T>::max();
                  T high = std::numeric_limits<T>::lowest();
                  for (const T value : values) {
                    if (!is_finite(value)) continue;
                    low = std::min(low, value);
                    high = std::max(high, value);
                  }
                  const std::scoped_lock lock(mutex);
                  if (low <= high) range = {std::fmin(range[0], low), std::fmax(range[1], high)};
                });
  return range;
}

std::int64_t count_undefined(const ImageSource& source, const Monitor& monitor) {
  if (!is_floating_point(source.type())) return 0;
  std::atomic<std::int64_t> count = 0;
  for_each_part(source, monitor, "Looking for NaN", [&](auto values) {
    count += std::ranges::count_if(values, [](auto value) { return !is_finite(value); });
  });
  return count;
}

Image to_float32(const Image& image) {
  if (image.type() == DataType::float32) return image;
  ImageLayout layout = image.layout();
  layout.type = DataType::float32;
  Image result(layout);
  float* const target = result.values<float>().data();
  image.visit([&](auto values) {
    parallel_blocks(std::ssize(values), [&](Range block) {
      std::copy_n(&values[block.begin], block.size(), target + block.begin);
    });
  });
  return result;
}

Image channels(const Image& image, Range range) {
  const std::int64_t count = image.channels();
  if (range.begin < 0 || range.size() < 1 || range.end > count) {
    throw InputError("there is no channel {}: the image has {}, numbered from 0",
                     range.begin < 0 ? range.begin : range.end - 1, count);
  }
  if (range.size() == count) return image;
  ImageLayout layout = image.layout();
  layout.channels = range.size();
  Image result(layout);
  result.visit([&]<class T>(std::span<T> values) {
    parallel_blocks(layout.shape.size(), [&](Range block) {
      const std::int64_t kept = range.size();
      const std::int64_t all = count;
      for (std::int64_t c = 0; c < kept; ++c) {
        const T* const source = &image.values<T>()[range.begin + c];
        T* const target = &values[c];
        for (std::int64_t i = block.begin; i < block.end; ++i) target[i * kept] = source[i * all];
      }
    });
  });
  return result;
}

bool channels_are_equal(const Image& image) {
  const std::size_t count = image.channels();
  if (count == 1) return true;
  return image.visit([&](auto values) {
    for (std::size_t pixel = 0; pixel < values.size(); pixel += count) {
      for (std::size_t c = 1; c < count; ++c) {
        if (values[pixel + c] != values[pixel]) return false;
      }
    }
    return true;
  });
}

}  // namespace lithify
