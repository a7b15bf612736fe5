#pragma once

#include <optional>
#include <vector>

#include "lithify/core/shape.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// The porosities of overlapping windows of one size, spread over the image.
struct WindowPorosity {
  Shape shape{};    ///< In voxels: a cube, or a square, as nearly as voxels and image allow.
  double size = 0;  ///< The edge of a cube or square that is as large.
  double mean = 0;
  double deviation = 0;
  double least = 0;
  double greatest = 0;
};

/// The relative error of porosity up to which an image or a window counts as representative.
inline constexpr double representative_error = 0.05;

/// From the power law by which the variance falls with a window's volume (Kanit and others, 2003).
struct Representativity {
  double standard_error = 0;  ///< Of the whole image's porosity, as an estimate of the rock's.
  bool is_representative = false;
  double window_size = 0;  ///< The least that is representative. It may exceed the image.
};

struct PorosityWindows {
  std::vector<WindowPorosity> by_size{};  ///< Ascending, up to half the longest side.
  /// Empty for an image of one phase, and for one too small to show how the variance falls.
  std::optional<Representativity> representativity{};
};

PorosityWindows porosity_windows(const PackedMask& pores, StackKind kind,
                                 const Spacing& spacing = {});

}  // namespace lithify
