#pragma once

#include "lithify/core/monitor.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"
#include "lithify/measure/size_distribution.h"

namespace lithify {

/// Gives each pore voxel the radius of the largest ball that holds it and no solid (Hildebrand and
/// Rüegsegger, 1997); in sections, of the largest disc. A radius runs from the centre of a pore
/// voxel to that of the nearest solid one, and is rounded down by less than 0.4%. The faces of the
/// box are not walls. The shares add up to 1.
SizeDistribution local_thickness(const PackedMask& pores, StackKind kind,
                                 const Spacing& spacing = {}, const Monitor& monitor = {});

}  // namespace lithify
