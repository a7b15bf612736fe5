#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/device.h"
#include "lithify/synthesis/rockflow/sampling.h"

namespace lithify {

struct GenerateOptions {
  Shape shape{200, 200, 200};
  std::int64_t count = 1;  ///< Several volumes are numbered: rock-1.tif, rock-2.tif and so on.
  std::uint64_t seed = 0;  ///< Volume i of a seed is the same whatever the count.
  rockflow::SamplingOptions sampling{};
  std::optional<VoxelSize> voxel_size{};           ///< Replaces the model's.
  std::optional<std::filesystem::path> preview{};  ///< A PNG picture of the first volume.
  Hardware hardware{};
  Overwrite overwrite = Overwrite::no;
};

struct GenerateResult {
  std::vector<std::filesystem::path> files;
  ImageLayout layout;
  rockflow::Sampling sampling;
  Hardware hardware;
  std::int64_t undefined_voxels = 0;  ///< Came out NaN or infinite, and were replaced by mid-gray.
  double seconds = 0;
};

/// Streams volumes to TIFF or .npy files. Each appears whole or not at all, and all the names are
/// checked before the first is begun.
GenerateResult generate(const Model& model, const std::filesystem::path& file,
                        const GenerateOptions& options = {}, const Monitor& monitor = {});

std::string to_json(const GenerateResult& result);

}  // namespace lithify
