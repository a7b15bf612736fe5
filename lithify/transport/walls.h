#pragma once

// How the grains and the sides of the box hold the fluid back.

#include "lithify/transport/coarsening.h"
#include "lithify/transport/transport.h"

namespace lithify {

/// A node's lanes are the velocities through its lower faces along z, y and x, and its pressure.
constexpr int velocity_lane(Axis axis) { return static_cast<int>(axis); }
inline constexpr int pressure_lane = 3;

/// Viscous friction in the velocities' lanes. The pressure's lane is left at 0.
Laplacian<Float4> viscous_friction(const PoreGrid& grid, SideWalls sides);

/// Roughly the speed that a unit force would give the fluid in each voxel, if it could flow every
/// way: the solution of -Laplacian(mobility) = 1 that is 0 on the walls.
Field<float> local_mobility(const PoreGrid& grid, SideWalls sides);

}  // namespace lithify
