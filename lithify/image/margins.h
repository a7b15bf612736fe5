#pragma once

#include <vector>

#include "lithify/image/components.h"
#include "lithify/image/shades.h"

namespace lithify {

/// The pixels of a gray slice without padding that is cut along its rows and columns: margins at
/// any of its sides, and missing tiles in its corners. A blank slice has none.
std::vector<Run> runs_within_margins(const Shades& shades);

}  // namespace lithify
