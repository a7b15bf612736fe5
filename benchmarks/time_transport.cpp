// Prints seconds, result and iterations along x, for transport.py: of the formation factor to about
// 0.1% and by default, and of the permeability with and without its preconditioner. Each starts
// from a mask of bytes.

#include <format>
#include <iostream>

#include "lithify/core/stopwatch.h"
#include "lithify/io/image_file.h"
#include "lithify/transport/conduction.h"
#include "lithify/transport/stokes.h"

namespace lithify {
namespace {

void time_transport(const char* path) {
  const Mask pores = read_image(path).image;
  const auto grid = [&] { return PoreGrid(PoreClusters(pores, StackKind::volume), Axis::x, {}); };
  const auto print = [](const Stopwatch& watch, double result, const Convergence& convergence) {
    std::cout << std::format("{} {} {}\n", watch.seconds(), result, convergence.iterations);
  };
  solve_conduction(grid(), {}, {});  // The peer's threads have started, too.
  for (const double tolerance : {0.02, TransportOptions().tolerance}) {
    const Stopwatch watch;
    const Conduction conduction = solve_conduction(grid(), {.tolerance = tolerance}, {});
    print(watch, conduction.formation_factor, conduction.convergence);
  }
  for (const auto preconditioner : {Preconditioner::multigrid, Preconditioner::none}) {
    const Stopwatch watch;
    const Flow flow = solve_stokes(grid(), {.max_iterations = 1'000'000}, {}, preconditioner);
    print(watch, flow.permeability, flow.convergence);
  }
}

}  // namespace
}  // namespace lithify

int main(int count, char** words) {
  try {
    if (count != 2) throw std::runtime_error("usage: time_transport BOOLEAN_VOLUME");
    lithify::time_transport(words[1]);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
