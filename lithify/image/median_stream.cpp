#include "lithify/image/median_stream.h"

#include <array>

#include "lithify/image/median.h"
#include "lithify/image/stacking.h"

namespace lithify {

Image MedianStream::push(const Image& next_slices) {
  if (halo() == 0) return next_slices;
  held_ = held_.shape().z == 0 ? next_slices : stack_slices(std::array{held_, next_slices});
  const std::int64_t depth = held_.shape().z;
  if (depth <= 2 * halo()) return held_.slices({0, 0});
  Image filtered = median_filter(held_, radius_, {halo(), depth - halo()});
  held_ = held_.slices({depth - 2 * halo(), depth});
  return filtered;
}

}  // namespace lithify
