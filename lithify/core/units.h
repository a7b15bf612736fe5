#pragma once

#include <optional>
#include <string_view>

namespace lithify {

/// The edges of a voxel in micrometres, each empty where unknown.
struct VoxelSize {
  std::optional<double> z{};
  std::optional<double> y{};
  std::optional<double> x{};

  bool operator==(const VoxelSize&) const = default;
};

/// Micrometres in one `unit`, such as "nm", "um", "µm", "micron" or "mm". Empty for other words.
std::optional<double> micrometres_per(std::string_view unit);

/// Reads "2.5um" (a cube) or "5,2.5,2.5um" (z, y, x). Throws InputError without a known unit.
VoxelSize parse_voxel_size(std::string_view text);

}  // namespace lithify
