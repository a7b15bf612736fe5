#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/image/mask.h"
#include "lithify/image/segmentation.h"
#include "lithify/synthesis/statistics.h"

namespace lithify {

struct NamedImage {
  std::string name;  ///< For messages.
  Image image;       ///< A 2D image, or a stack of them.
};

struct TrainingImages {
  std::vector<NamedImage> images;
  std::vector<std::string> channel_names{};  ///< Otherwise they are numbered.
  PoreRule pore_rule{};
};

/// The transforms that leave the images' statistics as they are, and so can multiply them. A half
/// turn always does.
struct Symmetries {
  bool mirror = false;
  bool transpose = false;
};

struct TrainingSet {
  std::vector<Image> images;
  std::vector<Mask> pores;  ///< For each image, where statistics.pores is known.
  ImageStatistics statistics;
  Symmetries symmetries;
};

/// Checks, downsamples and describes the images. Without a `downsample` factor, they are reduced
/// only if a patch is too small to show their features.
///
/// Throws InputError if they differ in type, channels or pixel size, have undefined values, are
/// constant, or are smaller than a patch.
TrainingSet make_training_set(const TrainingImages& input, std::int64_t patch,
                              std::optional<std::int64_t> downsample, const Monitor& monitor = {});

}  // namespace lithify
