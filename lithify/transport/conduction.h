#pragma once

#include "lithify/transport/pore_grid.h"
#include "lithify/transport/transport.h"

namespace lithify {

struct Conduction {
  double formation_factor = 0;
  Convergence convergence{};
};

/// Seven-point finite volumes, with the potential fixed on the inlet and outlet faces.
Conduction solve_conduction(const PoreGrid& grid, const TransportOptions& options,
                            const Monitor& monitor);

}  // namespace lithify
