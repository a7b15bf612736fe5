#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace lithify {

/// A squared radius of at least 1, rounded down to 8 significant bits and numbered from 1. Whole
/// squares up to 256 stay exact, and there are few enough levels to index a table.
using RadiusLevel = std::uint16_t;

inline constexpr std::uint32_t bits_below_first_level =
    (std::bit_cast<std::uint32_t>(1.0F) >> 16) - 1;

inline RadiusLevel level_of(float square) {
  return (std::bit_cast<std::uint32_t>(square) >> 16) - bits_below_first_level;
}

inline float square_of(RadiusLevel level) {
  return std::bit_cast<float>((level + bits_below_first_level) << 16);
}

inline double radius_of(RadiusLevel level) { return std::sqrt(double{square_of(level)}); }

}  // namespace lithify
