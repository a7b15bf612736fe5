#pragma once

#include "cli/summary.h"
#include "lithify/measure/structure.h"
#include "lithify/measure/value_statistics.h"

namespace lithify::cli {

/// The main numbers of each part that was measured. Curves are left to the JSON.
void add_structure(Summary& summary, const Structure& structure, LengthUnit unit);

/// The phase fractions, or else each channel's mean and deviation.
void add_values(Summary& summary, const ValueStatistics& statistics);

}  // namespace lithify::cli
