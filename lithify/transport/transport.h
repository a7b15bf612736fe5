#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lithify/core/axis.h"
#include "lithify/core/monitor.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"

namespace lithify {

inline constexpr double millidarcies_per_um2 = 1013.25;

/// What the four faces along the flow do to the fluid. Nothing ever passes through them.
enum class SideWalls {
  no_slip,  ///< They hold it still, as the sleeve round a plug does.
  slip,     ///< They are mirror planes, as if the rock went on.
};

struct TransportOptions {
  ByAxis<bool> axes{true, true, true};
  SideWalls sides = SideWalls::no_slip;
  /// The largest residual that is accepted. A result's relative error is about its square.
  double tolerance = 1e-3;
  std::int64_t max_iterations = 2000;  ///< Of one solve.
};

/// Reads such as "x" or "x,z". Throws InputError for anything else.
ByAxis<bool> parse_axes(std::string_view text);

/// How a solve ended.
struct Convergence {
  /// The root of the error's estimated dissipation over that of the whole flow.
  double residual = 0;
  std::int64_t iterations = 0;
};

struct AxisTransport {
  double formation_factor = 0;
  double tortuosity = 0;            ///< Formation factor times porosity.
  double permeability = 0;          ///< In the spacing's unit, squared.
  double hydraulic_tortuosity = 0;  ///< Mean speed over mean velocity along the axis.
  Convergence conduction{};
  Convergence flow{};
};

/// Empty along axes that were not asked for, and along those that no pore cluster spans.
using Transport = ByAxis<std::optional<AxisTransport>>;

/// Throws InputError for options that cannot be met.
void check(const TransportOptions& options);

/// Bytes that solve_transport needs at most, beside the mask.
double transport_memory(const Shape& shape, const Spacing& spacing, double pore_voxels);

/// Drives a current and a Stokes flow through a volume, with the potential and the pressure fixed
/// on two opposite faces. Throws std::runtime_error if a solve does not converge.
Transport solve_transport(const PackedMask& pores, const Spacing& spacing = {},
                          const TransportOptions& options = {}, const Monitor& monitor = {});

}  // namespace lithify
