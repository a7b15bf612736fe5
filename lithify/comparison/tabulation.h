#pragma once

#include "lithify/comparison/comparison.h"

namespace lithify {

/// Adds a judged property for each reading of the profiles, and a pair of bands for each curve.
/// Without real profiles, adds only what no section shows, as predictions.
void tabulate(std::span<const Profile> real, std::span<const Profile> synthetic,
              std::optional<Plane> plane, const Leeway& leeway, Comparison& comparison);

}  // namespace lithify
