#pragma once

#include "lithify/core/monitor.h"
#include "lithify/image/components.h"

namespace lithify {

/// Cuts pores apart at their throats: where the width falls below `ratio` (between 0 and 1) times
/// that of the smaller of the two bodies that it joins. No pixel is lost. Pores come in raster
/// order of their first pixel.
Components split_at_throats(const Components& pores, double ratio, const Monitor& monitor = {});

}  // namespace lithify
