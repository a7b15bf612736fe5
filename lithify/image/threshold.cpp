// Otsu (1979), "A threshold selection method from gray-level histograms": the cut that gives the
// greatest variance between the two classes.

#include "lithify/image/threshold.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

struct Bins {
  double start;
  double width;
  std::int64_t count;
};

template <class T>
void add_to_histogram(std::span<const T> values, Bins bins, std::vector<std::int64_t>& counts) {
  if (std::is_integral_v<T> && bins.width == 1) {
    const auto first = static_cast<std::int64_t>(std::ceil(bins.start));
    for (const T value : values) ++counts[static_cast<std::int64_t>(value) - first];
    return;
  }
  const double scale = 1 / bins.width;
  const auto last = static_cast<double>(bins.count - 1);
  for (const T value : values) {
    if (!std::isfinite(value)) continue;
    ++counts[static_cast<std::int64_t>(std::min(last, (value - bins.start) * scale))];
  }
}

std::vector<std::int64_t> histogram(const ImageSource& source, Bins bins, const Monitor& monitor) {
  std::vector<std::int64_t> totals(bins.count);
  std::mutex mutex;
  const auto add_values = [&](auto values) {
    const auto add_block = [&](Range block) {
      std::vector<std::int64_t> counts(bins.count);
      add_to_histogram(values.subspan(block.begin, block.size()), bins, counts);
      const std::scoped_lock lock(mutex);
      std::ranges::transform(totals, counts, totals.begin(), std::plus());
    };
    parallel_blocks(std::ssize(values), add_block, 1 << 20);
  };
  source.for_each_slab(monitor, "Finding the threshold",
                       [&](const Image& slab, std::int64_t /*z*/) { slab.visit(add_values); });
  return totals;
}

/// The last bin of the dark class.
std::int64_t best_cut(const std::vector<std::int64_t>& counts) {
  double total = 0;
  double total_sum = 0;
  for (std::int64_t bin = 0; bin < std::ssize(counts); ++bin) {
    total += counts[bin];
    total_sum += static_cast<double>(counts[bin]) * bin;
  }
  std::int64_t best = 0;
  double best_variance = 0;
  double dark = 0;
  double dark_sum = 0;
  for (std::int64_t bin = 0; bin + 1 < std::ssize(counts); ++bin) {
    dark += counts[bin];
    dark_sum += static_cast<double>(counts[bin]) * bin;
    const double gap = (total_sum - dark_sum) / (total - dark) - dark_sum / dark;
    if (const double variance = dark * (total - dark) * gap * gap; variance > best_variance) {
      best = bin;
      best_variance = variance;
    }
  }
  return best;
}

/// Bounds of type Bound, which for an integer image is its own type so that vectors stay narrow.
template <class T, class Bound>
void mark_between(std::span<const T> values, Bound low, Bound high, Mask& mask) {
  parallel_blocks(std::ssize(values), [&](Range block) {
    const auto is_between = [low, high](T value) { return (value >= low) & (value <= high); };
    std::ranges::transform(values.subspan(block.begin, block.size()),
                           &mask.values<std::uint8_t>()[block.begin], is_between);
  });
}

}  // namespace

double otsu_threshold(const ImageSource& source, const Monitor& monitor) {
  const auto [low, high] = value_range(source, monitor);
  if (std::isnan(low)) throw InputError("an image without a defined value has no threshold");
  if (low == high) return low;
  const bool bin_per_value = !is_floating_point(source.type()) && high - low < 65536;
  const Bins bins = bin_per_value ? Bins{low - 0.5, 1, std::llround(high - low) + 1}
                                  : Bins{low, (high - low) / 256, 256};
  const std::vector<std::int64_t> counts = histogram(source, bins, monitor);
  const std::int64_t cut = best_cut(counts);
  // The middle of a wide bin would cut off the top of a class that ends in it.
  const bool is_at_gap = !bin_per_value && counts[cut + 1] == 0;
  return bins.start + (cut + (is_at_gap ? 1.5 : 0.5)) * bins.width;
}

Mask mask_between(const Image& image, double low, double high) {
  if (image.channels() != 1) throw std::logic_error("only one channel can be thresholded");
  Mask mask = make_mask(image.shape(), image.voxel_size());
  image.visit([&]<class T>(std::span<const T> values) {
    if constexpr (std::is_integral_v<T>) {
      const double first = std::max<double>(std::ceil(low), std::numeric_limits<T>::min());
      const double last = std::min<double>(std::floor(high), std::numeric_limits<T>::max());
      if (first <= last) {
        mark_between(values, static_cast<T>(first), static_cast<T>(last), mask);
      } else {
        std::ranges::fill(mask.bytes(), std::byte{0});
      }
    } else {
      mark_between(values, low, high, mask);
    }
  });
  return mask;
}

}  // namespace lithify
