#pragma once

#include "lithify/cluster/points.h"
#include "lithify/cluster/tree.h"
#include "lithify/core/monitor.h"

namespace lithify {

/// The exact Ward linkage of at least one point, in linear memory, with SciPy's heights. Weights
/// are at least 1, and coordinates are of moderate size, as z-scores are. The result does not
/// depend on the number of threads.
Tree ward_linkage(const Points& points, const Monitor& monitor = {});

}  // namespace lithify
