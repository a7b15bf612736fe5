#include "lithify/measure/local_thickness.h"

#include "lithify/measure/ball_cover.h"

namespace lithify {

SizeDistribution local_thickness(const PackedMask& pores, StackKind kind, const Spacing& spacing,
                                 const Monitor& monitor) {
  const InscribedBalls balls(pores, DistanceMap(pores, kind, spacing, monitor), monitor);
  return ball_cover(pores, balls, "Measuring pore sizes", monitor);
}

}  // namespace lithify
