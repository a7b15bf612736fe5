#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "lithify/io/palette.h"

namespace lithify {

/// What the module "bmp" offers of FreeImage. Any thread may call it.
struct BmpLibrary {
  struct Header {
    std::int64_t height = 0;
    std::int64_t width = 0;
    std::int64_t bits = 0;  ///< Of a pixel.
    Palette palette{};      ///< With an entry for every index.
  };

  /// From the start of a file. Empty if it is damaged.
  std::optional<Header> (*read_header)(std::string_view start);

  /// Fills `values` from the top row on with the indices, or with these bytes of each pixel. A
  /// pixel of 16 bits is first widened to 24. False if the file is damaged or has another size.
  bool (*decode)(std::string_view contents, std::span<const int> bytes_of_pixel,
                 std::span<std::uint8_t> values);
};

}  // namespace lithify
