#pragma once

#include <algorithm>
#include <span>

namespace lithify {

/// The middle value, or the upper of the middle two. Reorders `values`, which is not empty.
inline double median_of(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace lithify
