#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lithify/core/image.h"

namespace lithify {

/// Finds the median of an odd number of values by a fixed sequence of comparisons, and so for
/// many sets of values at once.
class MedianNetwork {
 public:
  /// Leaves the lesser of two values at `low` and the greater at `high`.
  struct Exchange {
    std::int32_t low;
    std::int32_t high;
  };

  explicit MedianNetwork(std::int64_t inputs);

  /// Sets each value of `medians` to the median of the values at that place in `rows`, all of them
  /// of `type`. `scratch` is working memory that a thread can keep between calls.
  void apply(DataType type, std::span<const std::byte* const> rows, std::span<std::byte> medians,
             std::vector<std::byte>& scratch) const;

 private:
  std::vector<Exchange> exchanges_;
};

}  // namespace lithify
