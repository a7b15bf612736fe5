#pragma once

#include <cstdint>

#include "lithify/core/image.h"

namespace lithify {

/// median_filter for a volume that arrives a few slices at a time. The first and last `halo` slices
/// serve only as neighbours, so the result has no edge along z.
class MedianStream {
 public:
  explicit MedianStream(double radius) : radius_(radius) {}

  std::int64_t halo() const { return static_cast<std::int64_t>(radius_); }

  /// Returns the slices whose neighbours have now all arrived; there may be none.
  Image push(const Image& next_slices);

 private:
  double radius_;
  Image held_;
};

}  // namespace lithify
