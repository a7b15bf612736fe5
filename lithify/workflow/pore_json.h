#pragma once

// For the sources of this folder only, like json.h.

#include "lithify/cluster/hierarchy.h"
#include "lithify/workflow/json.h"

namespace lithify {

Json json_of(const SilhouetteCurve& curve);

}  // namespace lithify
