#pragma once

#include <array>
#include <string_view>

#include "lithify/core/axis.h"

namespace lithify {

/// The planes of a volume, named by the axes along their columns and their rows.
enum class Plane { xy, xz, yz };

inline constexpr std::array all_planes{Plane::xy, Plane::xz, Plane::yz};

struct PlaneAxes {
  std::string_view name;
  Axis normal, down, across;
};

constexpr PlaneAxes axes_of(Plane plane) {
  if (plane == Plane::xy) return {"xy", Axis::z, Axis::y, Axis::x};
  if (plane == Plane::xz) return {"xz", Axis::y, Axis::z, Axis::x};
  return {"yz", Axis::x, Axis::z, Axis::y};
}

}  // namespace lithify
