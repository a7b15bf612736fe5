#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "lithify/core/image.h"
#include "lithify/io/stored_type.h"

namespace lithify {

/// The pixels of a row as libtiff delivers them.
struct TiffRow {
  const std::uint8_t* bytes = nullptr;
  std::int64_t pixels = 0;
  std::int64_t samples = 1;
  StoredType stored{};
  std::endian file_order = std::endian::little;
};

/// Unpacks them to `place`, within a row of an image that may have further channels.
void unpack_row(const TiffRow& row, const ImageLayout& layout, std::byte* place);

}  // namespace lithify
