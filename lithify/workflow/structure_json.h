#pragma once

// For the sources of this folder only: no public header includes JSON.

#include "lithify/measure/structure.h"
#include "lithify/measure/value_statistics.h"
#include "lithify/workflow/json.h"

namespace lithify {

/// An object with a key for each part, null where it was not measured. The keys of lengths end in
/// the unit, and pressures need micrometres. docs/structure.md lists them.
Json json_of(const Structure& structure, LengthUnit unit);

/// Null without any.
Json json_of(const std::vector<PhaseFraction>& phases);

Json json_of(const ValueStatistics& statistics);

}  // namespace lithify
