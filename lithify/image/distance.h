#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace lithify {

/// One axis of the exact Euclidean distance transform. Keep one for many lines: it reuses memory.
class LineDistance {
 public:
  /// Replaces each value by the least `squares[j] + (i - j)²` over the line. Given the squared
  /// distances to the background along the other axes, that is the squared distance along all.
  void operator()(std::span<std::int32_t> squares);

 private:
  struct Parabola {
    std::int64_t apex;
    std::int64_t height;
    std::int64_t from;  ///< The first position at which it is the lowest.

    std::int64_t at(std::int64_t x) const { return height + (x - apex) * (x - apex); }
  };
  std::vector<Parabola> envelope_;
};

}  // namespace lithify
