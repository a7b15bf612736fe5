// The marker-and-cell scheme (Harlow and Welch, 1965). On the inlet and outlet faces, velocities
// have no gradient along the flow and own half a cell.
//
// The preconditioner takes velocity and pressure apart. Over a few voxels, the pressure's Schur
// complement is the identity; over many, it is Darcy's law with each voxel's mobility. The sum of
// the two inverses covers both. One multigrid cycle serves all four lanes.

#include "lithify/transport/stokes.h"

#include <cmath>
#include <format>

#include "lithify/transport/minres.h"
#include "lithify/transport/multigrid.h"
#include "lithify/transport/walls.h"

namespace lithify {
namespace {

// The weights of the Schur complement's two parts. They change the number of iterations, not the
// result, and a factor of two either way costs about a fifth more.
constexpr float darcy_weight = 0.5F;
constexpr float identity_weight = 0.25F;

Laplacian<Float4> friction_and_darcy(const PoreGrid& grid, SideWalls sides) {
  const Field<float> mobility = local_mobility(grid, sides);
  const Laplacian<Float4> both = viscous_friction(grid, sides);
  for_nodes({0, grid.size()}, [&](Node i) {
    if (grid.is_outlet(i)) return;
    const float conductance = mobility[i] / darcy_weight;
    both.scale[i][pressure_lane] = std::sqrt(conductance);
    both.leak[i][pressure_lane] = conductance * grid.weight_to_ends(i);
  });
  return both;
}

class StokesOperator {
 public:
  StokesOperator(const PoreGrid& grid, Field<Float4> diagonal)
      : grid_(&grid),
        diagonal_(std::move(diagonal)),
        inverse_edges_{grid.inverse_edge.z, grid.inverse_edge.y, grid.inverse_edge.x, 0} {}

  double operator()(const Field<Float4>& in, float gain, const Field<Float4>& out,
                    float keep) const {
    double product = sum_over_nodes(grid_->size(), [&](Node i) {
      const auto& [lower, upper] = grid_->neighbours[i];
      const Float4 own = in[i];
      const Float4 before{in[lower.z][pressure_lane], in[lower.y][pressure_lane],
                          in[lower.x][pressure_lane], 0};
      const Float4 leaving{in[upper.z][0], in[upper.y][1], in[upper.x][2], 0};
      const Float4 gained = inverse_edges_ * (own - leaving);
      Float4 balance = friction(i, in) + inverse_edges_ * (own[pressure_lane] - before);
      balance[pressure_lane] = gained[0] + gained[1] + gained[2];
      balance = diagonal_[i] > 0 ? balance : Float4{};
      out[i] = gain * balance + keep * out[i];
      return own * balance;
    });
    const Axis axis = grid_->axis;
    const int along_flow = velocity_lane(axis);
    const auto halve_cell = [&](Node i, Node inner) {
      const float own = in[i][along_flow];
      const float from_sides =
          friction(i, in)[along_flow] - grid_->weight[axis] * (own - in[inner][along_flow]);
      out[i][along_flow] -= gain * from_sides / 2;
      product -= own * from_sides / 2;
    };
    for (const Node i : grid_->inlet) halve_cell(i, grid_->neighbours[i].upper[axis]);
    for (const Node i : grid_->outlet) halve_cell(i, grid_->neighbours[i].lower[axis]);
    return product;
  }

 private:
  Float4 friction(Node i, const Field<Float4>& in) const {
    return diagonal_[i] * in[i] - grid_->weighted_neighbours(i, in);
  }

  const PoreGrid* grid_;
  Field<Float4> diagonal_;
  Float4 inverse_edges_;
};

double hydraulic_tortuosity(const PoreGrid& grid, const Field<Float4>& flow) {
  const auto velocity = [&](Node i) {
    const auto& upper = grid.neighbours[i].upper;
    const Float4 faces = flow[i] + Float4{flow[upper.z][0], flow[upper.y][1], flow[upper.x][2], 0};
    return grid.is_outlet(i) ? Float4{} : faces;
  };
  const double speeds = sum_over_nodes(grid.size(), [&](Node i) {
    const Float4 squares = velocity(i) * velocity(i);
    return std::sqrt(squares[0] + squares[1] + squares[2]);
  });
  return speeds / sum_over_nodes(grid.size(), [&](Node i) -> float {
           return velocity(i)[velocity_lane(grid.axis)];
         });
}

}  // namespace

Flow solve_stokes(const PoreGrid& grid, const TransportOptions& options, const Monitor& monitor,
                  Preconditioner preconditioner) {
  const Multigrid<Float4> multigrid(grid, friction_and_darcy(grid, options.sides));
  const auto precondition = [&](const Field<Float4>& in, const Field<Float4>& out) {
    if (preconditioner == Preconditioner::multigrid) {
      return multigrid.apply(in, out, Float4{0, 0, 0, identity_weight});
    }
    return sum_over_nodes(grid.size(), [&](Node i) { return (out[i] = in[i]) * in[i]; });
  };
  DrivenSystem<Float4> system{.name = std::format("Permeability along {}", to_string(grid.axis)),
                              .multiply = StokesOperator(grid, multigrid.diagonal()),
                              .precondition = precondition,
                              .driven = grid.inlet};
  system.drive[velocity_lane(grid.axis)] = grid.inverse_edge[grid.axis];
  const auto flow =
      make_field(grid.size(), [&](Node i) { return Float4{0, 0, 0, grid.even_fall(i)}; });
  const Solved solved = solve(system, flow, options, monitor);
  return {grid.conductivity(solved.dissipation), hydraulic_tortuosity(grid, flow),
          solved.convergence};
}

}  // namespace lithify
