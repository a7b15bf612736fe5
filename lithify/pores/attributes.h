#pragma once

#include <span>
#include <string_view>

#include "lithify/core/monitor.h"
#include "lithify/core/table.h"
#include "lithify/image/sample_mask.h"

namespace lithify {

struct PoreAttribute {
  std::string_view name;
  int length_power = 0;  ///< 2 for an area, 1 for a length, 0 for a pure number.
};

/// The 32 attributes of size, elongation and irregularity that docs/pore-attributes.md defines.
std::span<const PoreAttribute> pore_attributes();

/// A row for each pore: `centroid_x` and `centroid_y` (pixels), `orientation` (degrees), `border`
/// (1 if it touches the image's edge or the rim of `inside`), `pixels`, and then pore_attributes().
/// Lengths are in the unit of `pixel_size`. Every value is finite, and is rounded to ten
/// significant digits so that pores of the same shape have identical attributes.
Table measure_pores(const Components& pores, double pixel_size = 1, const Monitor& monitor = {},
                    const std::optional<SampleMask>& inside = {});

}  // namespace lithify
