#pragma once

#include <cmath>
#include <optional>

#include "lithify/core/spacing.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// In micrometres, if every edge that matters is known. Sections need none along z.
inline std::optional<Spacing> known_spacing(const VoxelSize& size, StackKind kind) {
  if (!size.y || !size.x || (kind == StackKind::volume && !size.z)) return std::nullopt;
  return Spacing{size.z.value_or(1), *size.y, *size.x};
}

/// Those edges, or else cubes of 1.
inline Spacing spacing_or_cubes(const VoxelSize& size, StackKind kind) {
  return known_spacing(size, kind).value_or(Spacing());
}

/// Allows for the rounding of pixel sizes in files.
inline bool is_same_length(double a, double b) { return std::abs(a / b - 1) <= 0.02; }

}  // namespace lithify
