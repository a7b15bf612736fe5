#pragma once

#include <optional>
#include <vector>

#include "lithify/image/components.h"
#include "lithify/image/hull.h"
#include "lithify/image/layer.h"

namespace lithify {

/// Where the content of a layer ends.
struct Rim {
  Layer layer{};
  std::optional<Circle> circle{};  ///< Empty for padding of any shape, which its value shows.
  double margin = 0;               ///< Pixels left out inside the circle, where it is rough.
  double fill = 1;                 ///< The share of content inside.
  std::vector<Line> flats{};       ///< Where a slab was sawn off the circle.
  bool has_hollow = false;         ///< A wide one, which may be a chip or a pore.

  /// What lies inside.
  Field inner_field() const;
};

/// The circle at which the content is cut off, if there is one with next to no content beyond it.
std::optional<Rim> find_round_rim(const LayerView& view);

/// Whether the content ends along a convex outline that leaves some of the frame free.
bool has_convex_outline(const LayerView& view);

/// The pixels of a slice that lie inside the rim, in raster order.
std::vector<Run> runs_inside(const Shades& shades, const Rim& rim);

/// How a round rim suits a slice in which it was not found.
enum class RimFit {
  good,
  empty,       ///< Far less is inside it, as beyond the end of a plug.
  overflowing  ///< The content goes on outside it.
};

/// `own` is a wider rim that was found there, which may be the plug's or that of a sleeve.
RimFit fit_of(const Shades& shades, const Rim& rim, const std::optional<Rim>& own = {});

}  // namespace lithify
