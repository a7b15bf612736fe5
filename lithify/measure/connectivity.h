#pragma once

#include <cstdint>

#include "lithify/core/axis.h"
#include "lithify/image/clusters.h"

namespace lithify {

/// Porosities are shares of the whole image. The first three add up to its porosity.
struct Connectivity {
  double connected_porosity = 0;  ///< In clusters that join two opposite faces.
  double border_porosity = 0;     ///< In clusters that meet a face but join no opposite two.
  double isolated_porosity = 0;   ///< In clusters that meet no face.
  double largest_cluster_porosity = 0;
  std::int64_t clusters = 0;
  ByAxis<double> spanning_porosity{};  ///< In clusters that join the two faces across the axis.

  /// Of several sections, whether any does. Never along z for sections.
  bool percolates(Axis axis) const { return spanning_porosity[axis] > 0; }
};

Connectivity connectivity(const PoreClusters& clusters);

}  // namespace lithify
