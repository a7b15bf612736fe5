#pragma once

#include <cmath>
#include <vector>

#include "lithify/core/axis.h"
#include "lithify/core/spacing.h"
#include "lithify/image/mask.h"
#include "lithify/image/stack_kind.h"
#include "tests/support.h"

namespace lithify {

using Voxel = ByAxis<std::int64_t>;

inline Mask mask_of(const Shape& shape,
                    const std::function<bool(double, double, double)>& is_pore) {
  return draw({.shape = shape, .type = DataType::boolean}, is_pore);
}

/// Independent voxels.
inline Mask speckles(const Shape& shape, std::int64_t percent, std::uint64_t seed = 0) {
  return mask_of(shape, [&](std::int64_t z, std::int64_t y, std::int64_t x) {
    return RandomKey(seed)[z][y][x].below(100) < percent;
  });
}

/// Curved pores of many widths, up to about `scale` voxels.
inline Mask blobs(const Shape& shape, double scale) {
  return mask_of(shape, [&](double z, double y, double x) {
    double sum = 0;
    for (int i = 0; i < 12; ++i) {
      const auto wave = [&](int axis) {
        return (RandomKey(i)[axis].below(2001) - 1000) / (400 * scale);
      };
      sum += std::cos(wave(0) * z + wave(1) * y + wave(2) * x + i * i);
    }
    return sum > 0.3;
  });
}

inline std::vector<Voxel> voxels_of(const Shape& shape) {
  std::vector<Voxel> voxels(shape.size());
  for (std::int64_t i = 0; i < shape.size(); ++i) {
    voxels[i] = {i / shape.slice_size(), i / shape.x % shape.y, i % shape.x};
  }
  return voxels;
}

inline bool is_inside(const Shape& shape, const Voxel& voxel) {
  return std::ranges::all_of(
      all_axes, [&](Axis axis) { return voxel[axis] >= 0 && voxel[axis] < along(shape, axis); });
}

inline std::int64_t index_of(const Shape& shape, const Voxel& voxel) {
  return (voxel.z * shape.y + voxel.y) * shape.x + voxel.x;
}

/// Never outside the mask.
inline bool is_pore(const Mask& mask, const Voxel& voxel) {
  return is_inside(mask.shape(), voxel) &&
         mask.values<std::uint8_t>()[index_of(mask.shape(), voxel)] != 0;
}

}  // namespace lithify
