#include "lithify/measure/intrusion.h"

#include <cmath>
#include <numbers>

#include "lithify/measure/invasion.h"

namespace lithify {

double Mercury::pressure(double radius_um) const {
  // mN/m over um is kPa.
  return -2000 * surface_tension * std::cos(contact_angle * std::numbers::pi / 180) / radius_um;
}

void check(const Mercury& mercury) {
  if (!std::isfinite(mercury.surface_tension) || mercury.surface_tension <= 0) {
    throw InputError("the surface tension must be more than 0 mN/m, not {}",
                     mercury.surface_tension);
  }
  if (std::isnan(mercury.contact_angle) || mercury.contact_angle <= 90 ||
      mercury.contact_angle > 180) {
    throw InputError(
        "the contact angle must be over 90 and at most 180 degrees, not {}. It is measured through "
        "the fluid that is pressed in",
        mercury.contact_angle);
  }
}

Intrusion intrusion(const PackedMask& pores, StackKind kind, const Spacing& spacing,
                    const Mercury& mercury, const Monitor& monitor) {
  check(mercury);
  DistanceMap distances(pores, kind, spacing, monitor);
  InscribedBalls balls(pores, distances, monitor);
  return invade(pores, std::move(distances), std::move(balls), mercury, monitor);
}

}  // namespace lithify
