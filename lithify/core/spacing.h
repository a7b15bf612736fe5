#pragma once

namespace lithify {

/// The edges of a voxel, in the unit of length that results should have.
struct Spacing {
  double z = 1;
  double y = 1;
  double x = 1;
};

}  // namespace lithify
