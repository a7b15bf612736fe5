#pragma once

// Rocks are compared through pieces of one size, since many properties depend on the size.

#include <cstdint>
#include <vector>

#include "lithify/core/image_source.h"
#include "lithify/core/plane.h"
#include "lithify/core/region.h"

namespace lithify {

/// The largest piece, as near to a cube as `limit` allows, of which a rock holds `count` that do
/// not overlap.
Shape largest_piece(const Shape& rock, const Shape& limit, std::int64_t count);

/// At most `most` places for pieces, spread evenly. They overlap only where more than about a
/// quarter of an axis would otherwise be left out.
std::vector<Region> place_pieces(const Shape& rock, const Shape& piece, std::int64_t most);

/// `count` sections in a plane, evenly spaced, as a stack.
Image cut_sections(const ImageSource& volume, Plane plane, std::int64_t count,
                   const Monitor& monitor = {});

}  // namespace lithify
