#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace lithify {

/// The value with this fraction of them below it. Reorders `values`, which is not empty.
template <class T>
T quantile_of(std::span<T> values, double fraction) {
  const auto rank = static_cast<std::int64_t>(fraction * static_cast<double>(values.size()));
  const auto at = values.begin() + std::clamp<std::int64_t>(rank, 0, std::ssize(values) - 1);
  std::ranges::nth_element(values, at);
  return *at;
}

/// The middle value, or the upper of the middle two. Reorders them likewise.
inline double median_of(std::span<double> values) { return quantile_of(values, 0.5); }

}  // namespace lithify
