#include "lithify/measure/connectivity.h"

#include <algorithm>

namespace lithify {

Connectivity connectivity(const PoreClusters& clusters) {
  std::int64_t connected = 0;
  std::int64_t border = 0;
  std::int64_t isolated = 0;
  std::int64_t largest = 0;
  for (const PoreCluster& cluster : clusters.all()) {
    const auto spans = [&](Axis axis) { return cluster.spans(axis); };
    const auto meets_face = [&](Axis axis) {
      return cluster.meets_first_face[axis] || cluster.meets_last_face[axis];
    };
    if (std::ranges::any_of(all_axes, spans)) {
      connected += cluster.voxels;
    } else {
      (std::ranges::any_of(all_axes, meets_face) ? border : isolated) += cluster.voxels;
    }
    largest = std::max(largest, cluster.voxels);
  }
  const auto voxels = static_cast<double>(clusters.shape().size());
  Connectivity result{.connected_porosity = connected / voxels,
                      .border_porosity = border / voxels,
                      .isolated_porosity = isolated / voxels,
                      .largest_cluster_porosity = largest / voxels,
                      .clusters = std::ssize(clusters.all())};
  for (const Axis axis : all_axes) {
    result.spanning_porosity[axis] = clusters.spanning_voxels(axis) / voxels;
  }
  return result;
}

}  // namespace lithify
