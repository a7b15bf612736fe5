// Throats only a few voxels wide decide a rock's permeability, and there the usual rule, a straight
// velocity profile to a wall half a voxel away, lets up to three times too much through. Here the
// profile is the parabola across the gap that the velocity lies in, which is exact for a slit of
// any width.

#include "lithify/transport/walls.h"

#include "lithify/transport/multigrid.h"

namespace lithify {
namespace {

struct Side {
  Axis axis;
  int step;  ///< -1 or 1.
};

Node beside(const PoreGrid& grid, Node node, Side side) {
  if (node == no_node) return no_node;
  const auto& [lower, upper] = grid.neighbours[node];
  return (side.step < 0 ? lower : upper)[side.axis];
}

/// Whether that side of a node is a face of the box that exerts no shear.
bool is_mirror(const PoreGrid& grid, Node node, Side side, SideWalls sides) {
  const std::int64_t beyond = grid.lattice.positions[node][side.axis] + side.step;
  const bool is_outside = beyond < 0 || beyond >= along(grid.sample, side.axis);
  return is_outside && (side.axis == grid.axis || sides == SideWalls::slip);
}

/// The shear on the velocity along `direction`, for a straight profile, from a side where it has no
/// neighbour. Its cell straddles two voxels: a grain beside one is half a voxel away, and at a step
/// the other meets a still face a whole voxel away.
float shear(const PoreGrid& grid, Node node, Axis direction, Side side, SideWalls sides) {
  if (is_mirror(grid, node, side, sides)) return 0;
  const Node behind = beside(grid, node, {direction, -1});
  const bool is_step = beside(grid, node, side) != no_node || beside(grid, behind, side) != no_node;
  return (is_step ? 1.5F : 2) * grid.weight[side.axis];
}

/// Adds the friction at both ends of `count` velocities that lie in a line along `axis`.
void add_gap(const PoreGrid& grid, Node first, Node last, int count, Axis direction, Axis axis,
             SideWalls sides, const Field<Float4>& leak) {
  const int lane = velocity_lane(direction);
  if (direction == axis) {
    const bool is_along_flow = axis == grid.axis;
    if (!is_along_flow || grid.layer(first) > 0) leak[first][lane] += grid.weight[axis];
    if (!is_along_flow || !grid.is_outlet(last)) leak[last][lane] += grid.weight[axis];
    return;
  }
  const float before = shear(grid, first, direction, {axis, -1}, sides);
  const float after = shear(grid, last, direction, {axis, 1}, sides);
  const float width = before > 0 && after > 0 ? count : 2 * count;
  const float steepening = 3 * width / (3 * width - 2);
  leak[first][lane] += steepening * before;
  leak[last][lane] += steepening * after;
}

Float4 open_faces(const PoreGrid& grid, Node node) {
  Float4 lanes{};
  for (const Axis axis : all_axes) {
    const bool is_inner = !grid.is_outlet(node) && beside(grid, node, {axis, -1}) != no_node;
    lanes[velocity_lane(axis)] = is_inner ? 1 : 0;
  }
  if (grid.layer(node) == 0 || grid.is_outlet(node)) lanes[velocity_lane(grid.axis)] = 1;
  return lanes;
}

}  // namespace

Laplacian<Float4> viscous_friction(const PoreGrid& grid, SideWalls sides) {
  const auto is_open = make_field(grid.size(), [&](Node i) { return open_faces(grid, i); });
  const auto leak = make_field(grid.size(), [](Node) { return Float4{}; });
  const auto walk_line = [&](Node start, Axis direction, Axis axis) {
    const int lane = velocity_lane(direction);
    for (Node first = start; first != no_node; first = beside(grid, first, {axis, 1})) {
      if (is_open[first][lane] == 0) continue;
      Node last = first;
      int count = 1;
      for (Node next; is_open[next = beside(grid, last, {axis, 1})][lane] > 0; last = next) ++count;
      add_gap(grid, first, last, count, direction, axis, sides, leak);
      first = last;
    }
  };
  for (const Axis axis : all_axes) {
    for_nodes({0, grid.size()}, [&](Node start) {
      if (beside(grid, start, {axis, -1}) != no_node) return;
      for (const Axis direction : all_axes) walk_line(start, direction, axis);
    });
  }
  return {is_open, leak};
}

Field<float> local_mobility(const PoreGrid& grid, SideWalls sides) {
  const Field<float> ones = make_field(grid.size(), [](Node) { return 1.0F; });
  const Field<float> leak = make_field(grid.size(), [&](Node i) {
    float sum = 0;
    for (const Axis axis : all_axes) {
      for (const Side side : {Side{axis, -1}, Side{axis, 1}}) {
        const bool is_wall = beside(grid, i, side) == no_node && !is_mirror(grid, i, side, sides);
        sum += is_wall ? 2 * grid.weight[axis] : 0;
      }
    }
    return sum;
  });
  const Multigrid<float> multigrid(grid, {ones, leak});
  const Field<float> mobility(grid.size());
  multigrid.apply(ones, mobility, 0, 2);
  for_nodes({0, grid.size()},
            [&](Node i) { mobility[i] = std::max(mobility[i], 1 / multigrid.diagonal()[i]); });
  return mobility;
}

}  // namespace lithify
