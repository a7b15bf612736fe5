#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lithify {

/// What the user says about a file that does not say it itself.
struct FileOptions {
  /// Of a raw file: (y, x), (z, y, x) or (z, y, x, channel). A file that states its own keeps it.
  std::vector<std::int64_t> shape{};
  std::string dtype = "uint8";  ///< Of a raw file, as NumPy writes it: "uint16" or ">u2".
  /// Of a raw file. Otherwise little-endian, unless the values make sense only as big-endian.
  std::optional<std::endian> byte_order{};
  std::int64_t offset = 0;               ///< Bytes before the values of a raw file.
  std::optional<std::string> dataset{};  ///< Of an HDF5 file. Otherwise its only image.
};

}  // namespace lithify
