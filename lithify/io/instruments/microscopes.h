#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lithify/core/shape.h"
#include "lithify/core/units.h"

namespace lithify {

/// What an electron microscope wrote about a picture.
struct Scan {
  VoxelSize pixel_size{};
  std::int64_t data_bar_rows = 0;  ///< Zero too for a bar whose height is not stated.
  std::string doubt{};             ///< Why the text may not fit the picture, as a note.

  bool operator==(const Scan&) const = default;
};

/// Each reads one maker's text about a picture of `shape`, and gives an empty Scan for other text.
Scan read_fei(std::string_view text, const Shape& shape);
Scan read_zeiss(std::string_view text, const Shape& shape);
Scan read_tescan(std::string_view text, const Shape& shape);
Scan read_jeol(std::string_view text, const Shape& shape);
Scan read_hitachi(std::string_view text, const Shape& shape);

}  // namespace lithify
