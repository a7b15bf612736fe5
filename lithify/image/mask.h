#pragma once

#include "lithify/core/image.h"

namespace lithify {

/// A boolean image of one channel: a byte a voxel, 1 in the pores and 0 in the solid.
using Mask = Image;

/// The values start undefined.
inline Mask make_mask(const Shape& shape, const VoxelSize& voxel_size = {}) {
  return Mask({.shape = shape, .type = DataType::boolean, .voxel_size = voxel_size});
}

}  // namespace lithify
