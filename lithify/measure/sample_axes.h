#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "lithify/core/axis.h"
#include "lithify/core/error.h"
#include "lithify/core/spacing.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// The axes along which there is something to measure: sections have no z.
inline std::span<const Axis> axes_of(StackKind kind) {
  return std::span(all_axes).subspan(kind == StackKind::volume ? 0 : 1);
}

/// Of a voxel, along those axes.
inline double shortest_edge(const Spacing& spacing, StackKind kind) {
  return std::min({kind == StackKind::volume ? spacing.z : spacing.y, spacing.y, spacing.x});
}

/// Throws InputError if it is negative.
inline void check_max_lag(std::int64_t max_lag) {
  if (max_lag < 0) throw InputError("the longest lag must be 0 or more, not {}", max_lag);
}

}  // namespace lithify
