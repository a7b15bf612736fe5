#pragma once

#include <vector>

#include "lithify/core/spacing.h"
#include "lithify/image/clusters.h"
#include "lithify/transport/lattice.h"

namespace lithify {

struct Neighbours {
  ByAxis<Node> lower{no_node, no_node, no_node};
  ByAxis<Node> upper{no_node, no_node, no_node};
};

/// The voxels through which something can pass along an axis: those of the clusters that span it.
/// The last layer is repeated beyond the outlet, to hold the values on the outlet face.
struct PoreGrid {
  /// Some cluster must span the axis.
  PoreGrid(const PoreClusters& clusters, Axis flow_axis, const Spacing& spacing);

  Axis axis;
  Shape sample;  ///< Without the layer beyond the outlet.
  ByAxis<float> inverse_edge;
  ByAxis<float> weight;  ///< Of a link in the Laplacian: the inverse edge, squared.
  Lattice lattice;
  Field<Neighbours> neighbours;
  std::vector<Node> inlet;   ///< The first layer.
  std::vector<Node> outlet;  ///< The layer beyond the last.

  std::int64_t size() const { return lattice.size(); }
  std::int64_t length() const { return along(sample, axis); }
  std::int64_t layer(Node node) const { return lattice.positions[node][axis]; }
  bool is_outlet(Node node) const { return layer(node) == length(); }

  /// The sum of `values` over a node's neighbours, each times the weight of its link.
  template <class Value>
  Value weighted_neighbours(Node node, const Field<Value>& values) const {
    const auto& [lower, upper] = neighbours[node];
    return weight.z * (values[lower.z] + values[upper.z]) +
           weight.y * (values[lower.y] + values[upper.y]) +
           weight.x * (values[lower.x] + values[upper.x]);
  }

  /// Of the links to the inlet and outlet faces, which are half a voxel away.
  float weight_to_ends(Node node) const {
    return 2 * weight[axis] * ((layer(node) == 0 ? 1 : 0) + (layer(node) == length() - 1 ? 1 : 0));
  }

  /// Falls evenly from 1 on the inlet face to 0 on the outlet face, as in a straight channel.
  float even_fall(Node node) const {
    return std::max(1 - (layer(node) + 0.5F) / static_cast<float>(length()), 0.0F);
  }

  /// The conductivity of a uniform block that dissipates as much under a unit drop.
  double conductivity(double dissipation_per_voxel_volume) const {
    return dissipation_per_voxel_volume / weight[axis] * length() * length() / sample.size();
  }
};

}  // namespace lithify
