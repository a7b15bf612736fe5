#pragma once

#include "lithify/measure/inscribed_balls.h"
#include "lithify/measure/intrusion.h"

namespace lithify {

/// As intrusion() defines it, from a distance map and its balls, both of which it uses up.
Intrusion invade(const PackedMask& pores, DistanceMap distances, InscribedBalls balls,
                 const Mercury& mercury, const Monitor& monitor);

}  // namespace lithify
