#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lithify/image/segmentation.h"
#include "lithify/workflow/sample.h"

namespace lithify {

/// What was read from an image file, and what other commands would assume about it.
struct ImageInfo {
  std::string format{};
  ImageLayout stored{};         ///< With data bar and alpha, and with the voxel size in force.
  std::int64_t image_rows = 0;  ///< Above the data bar.
  ImageLayout sample{};         ///< What other commands work on.
  StackKind kind = StackKind::sections;
  std::array<double, 2> value_range{};     ///< Of the sample.
  std::optional<std::string> pore_rule{};  ///< Empty if the pores cannot be told; a note says why.
  std::vector<std::string> notes{};
};

ImageInfo image_info(const std::filesystem::path& path, const SampleOptions& options = {},
                     const PoreRule& rule = {}, const Monitor& monitor = {});

std::string to_json(const ImageInfo& info);

}  // namespace lithify
