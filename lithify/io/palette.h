#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lithify/core/image.h"

namespace lithify {

/// The red, green and blue of each index.
using Palette = std::vector<std::array<std::uint8_t, 3>>;

/// Whether the colours change gradually over 256 indices, as in a gray, inverted or false-colour
/// display table. The indices are then the measured values.
bool is_display_ramp(const Palette& palette);

/// The RGB image that uint8 `indices` show. Indices beyond the palette are black.
Image look_up_colours(const Image& indices, Palette palette);

}  // namespace lithify
