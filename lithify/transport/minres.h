#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lithify/transport/field.h"
#include "lithify/transport/transport.h"

namespace lithify {

/// A symmetric system A x = b that is driven at a few nodes, and of which one number is wanted:
/// the dissipation |offset - b.x|.
template <class Value>
struct DrivenSystem {
  using Values = const Field<Value>&;

  std::string name;  ///< Such as "Permeability along x".
  /// Sets `out` to `gain` A `in` + `keep` `out`, and returns in.A in.
  std::function<double(Values in, float gain, Values out, float keep)> multiply;
  /// Sets `out` to a positive definite matrix times `in`, and returns in.out.
  std::function<double(Values in, Values out)> precondition;
  std::vector<Node> driven;
  Value drive{};  ///< b at each of those nodes.
  double offset = 0;
};

struct Solved {
  double dissipation = 0;  ///< Its error is of second order in the solution's.
  Convergence convergence{};
};

/// Turns `solution` from a guess into the answer. Throws std::runtime_error rather than return
/// with a residual above the tolerance.
template <class Value>
Solved solve(const DrivenSystem<Value>& system, const Field<Value>& solution,
             const TransportOptions& options, const Monitor& monitor);

}  // namespace lithify
