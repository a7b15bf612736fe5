#include "lithify/transport/conduction.h"

#include <format>

#include "lithify/transport/minres.h"
#include "lithify/transport/multigrid.h"

namespace lithify {

Conduction solve_conduction(const PoreGrid& grid, const TransportOptions& options,
                            const Monitor& monitor) {
  const Field<float> is_free =
      make_field(grid.size(), [&](Node i) { return grid.is_outlet(i) ? 0.0F : 1.0F; });
  const Field<float> leak = make_field(grid.size(), [&](Node i) { return grid.weight_to_ends(i); });
  const Multigrid<float> multigrid(grid, {is_free, leak});

  const auto multiply = [&](const Field<float>& in, float gain, const Field<float>& out,
                            float keep) {
    return sum_over_nodes(grid.size(), [&](Node i) {
      // From differences and in double precision, or rounding would draw current from an even
      // potential.
      const auto& [lower, upper] = grid.neighbours[i];
      double current = double{leak[i]} * in[i];
      for (const Axis axis : all_axes) {
        const auto drop = [&](Node other) { return is_free[other] * (in[i] - in[other]); };
        current += grid.weight[axis] * (drop(lower[axis]) + drop(upper[axis]));
      }
      current *= is_free[i];
      out[i] = static_cast<float>(gain * current + keep * out[i]);
      return in[i] * current;
    });
  };
  const float drive = 2 * grid.weight[grid.axis];
  const DrivenSystem<float> system{
      .name = std::format("Formation factor along {}", to_string(grid.axis)),
      .multiply = multiply,
      .precondition = [&](const auto& in, const auto& out) { return multigrid.apply(in, out); },
      .driven = grid.inlet,
      .drive = drive,
      .offset = drive * static_cast<double>(grid.inlet.size())};
  const auto potential = make_field(grid.size(), [&](Node i) { return grid.even_fall(i); });
  const Solved solved = solve(system, potential, options, monitor);
  return {1 / grid.conductivity(solved.dissipation), solved.convergence};
}

}  // namespace lithify
