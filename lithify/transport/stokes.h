#pragma once

#include "lithify/transport/pore_grid.h"
#include "lithify/transport/transport.h"

namespace lithify {

/// Without one, the same equations take hundreds of times as many iterations.
enum class Preconditioner { multigrid, none };

struct Flow {
  double permeability = 0;  ///< In the unit of the grid's spacing, squared.
  double hydraulic_tortuosity = 0;
  Convergence convergence{};
};

/// Creeping flow on a staggered grid, with the pressure fixed on the inlet and outlet faces.
Flow solve_stokes(const PoreGrid& grid, const TransportOptions& options, const Monitor& monitor,
                  Preconditioner preconditioner = Preconditioner::multigrid);

}  // namespace lithify
