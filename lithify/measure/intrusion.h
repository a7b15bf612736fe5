#pragma once

#include <optional>

#include "lithify/core/axis.h"
#include "lithify/core/monitor.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"
#include "lithify/measure/size_distribution.h"

namespace lithify {

struct Mercury {
  double surface_tension = 485;  ///< mN/m.
  double contact_angle = 140;    ///< Degrees, through the mercury.

  /// Washburn's pressure in pascals that drives it into a tube with this radius in micrometres.
  double pressure(double radius_um) const;
};

/// Throws InputError unless the tension is positive and the angle is over 90 and at most 180.
void check(const Mercury& mercury);

struct Intrusion {
  /// The share of the pore volume that fills at each throat radius, so `share_from` is the
  /// saturation. The shares fall short of 1 by the isolated pores.
  SizeDistribution throats{};
  /// Of the largest ball that can pass between the two faces across each axis; of several sections,
  /// in any of them. Empty where the pores do not percolate.
  ByAxis<std::optional<double>> critical_radius{};
  Mercury mercury{};
};

/// Morphological drainage from all faces (Hilpert and Miller, 2001): at each radius, mercury fills
/// the inscribed balls whose centres a ball of that radius can reach from a face. Balls and radii
/// are those of local_thickness.
Intrusion intrusion(const PackedMask& pores, StackKind kind, const Spacing& spacing = {},
                    const Mercury& mercury = {}, const Monitor& monitor = {});

}  // namespace lithify
