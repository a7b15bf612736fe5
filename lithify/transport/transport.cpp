#include "lithify/transport/transport.h"

#include <algorithm>

#include "lithify/core/check.h"
#include "lithify/core/memory.h"
#include "lithify/core/stage.h"
#include "lithify/core/words.h"
#include "lithify/transport/conduction.h"
#include "lithify/transport/stokes.h"

namespace lithify {

ByAxis<bool> parse_axes(std::string_view text) {
  ByAxis<bool> axes;
  for (const char letter : lower_case(text)) {
    const std::size_t index = std::string_view("zyx,").find(letter);
    if (index < all_axes.size()) axes[all_axes[index]] = true;
    if (index != std::string_view::npos) continue;
    axes = {};
    break;
  }
  if (axes.z || axes.y || axes.x) return axes;
  throw InputError("'{}' names no axes. Give such as x or x,z", text);
}

void check(const TransportOptions& options) {
  check_range("the tolerance", options.tolerance, 1e-6, 0.1);
  check_range("the number of iterations", options.max_iterations, 1, 1'000'000);
}

double transport_memory(const Shape& shape, const Spacing& spacing, double pore_voxels) {
  const auto [shortest, longest] = std::minmax({spacing.z, spacing.y, spacing.x});
  // Long voxels are grouped along fewer axes, which leaves larger coarse levels.
  const double bytes_per_node = longest < 1.5 * shortest ? 265 : 400;
  const double outlet_layer = 1.0 / std::min({shape.z, shape.y, shape.x});
  return bytes_per_node * pore_voxels * (1 + outlet_layer);
}

Transport solve_transport(const PackedMask& pores, const Spacing& spacing,
                          const TransportOptions& options, const Monitor& monitor) {
  check(options);
  const std::int64_t voxels = pores.shape().size();
  if (pores.pore_count() == voxels && options.sides == SideWalls::slip) {
    throw InputError("every voxel is pore and the sides slip, so nothing holds the flow back");
  }
  // Single precision has no room for the powers of a voxel's edge in any unit but its own.
  const double unit = std::min({spacing.z, spacing.y, spacing.x});
  const PoreClusters clusters(pores, StackKind::volume);
  const auto is_solved = [&](Axis axis) {
    return options.axes[axis] && clusters.spanning_voxels(axis) > 0;
  };
  for (const Axis axis : all_axes) {
    if (!options.axes[axis] || is_solved(axis)) continue;
    monitor.note(std::format("the pores do not percolate along {}, so nothing flows that way",
                             to_string(axis)));
  }
  Stage stage(monitor, "Solving transport", std::ranges::count_if(all_axes, is_solved));
  Transport transport;
  for (const Axis axis : all_axes) {
    if (!is_solved(axis)) continue;
    check_memory(std::format("the permeability of {}", to_string(pores.shape())),
                 transport_memory(pores.shape(), spacing, clusters.spanning_voxels(axis)),
                 "Try --region");
    const PoreGrid grid(clusters, axis, {spacing.z / unit, spacing.y / unit, spacing.x / unit});
    const Flow flow = solve_stokes(grid, options, stage.next(0.85));
    const Conduction conduction = solve_conduction(grid, options, stage.next(0.15));
    transport[axis] = {.formation_factor = conduction.formation_factor,
                       .tortuosity = conduction.formation_factor * pores.pore_count() / voxels,
                       .permeability = flow.permeability * unit * unit,
                       .hydraulic_tortuosity = flow.hydraulic_tortuosity,
                       .conduction = conduction.convergence,
                       .flow = flow.convergence};
  }
  return transport;
}

}  // namespace lithify
