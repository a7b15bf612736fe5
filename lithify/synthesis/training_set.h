#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/image/mask.h"
#include "lithify/synthesis/statistics.h"
#include "lithify/synthesis/training_images.h"

namespace lithify {

/// The transforms that leave the images' statistics as they are, and so can multiply them. A half
/// turn always does.
struct Symmetries {
  bool mirror = false;
  bool transpose = false;
};

struct TrainingSet {
  std::vector<Image> images;
  std::vector<Plane> planes;  ///< For each image.
  std::vector<Mask> pores;    ///< For each image, where statistics.pores is known.
  ImageStatistics statistics;
  Symmetries symmetries;
};

/// Downsamples each channel on its own, so that one with labels keeps them.
Image reduce(const Image& image, std::int64_t factor);

/// Checks, downsamples and describes the images. Without a `downsample` factor, they are reduced
/// only if a patch is too small to show their features.
/// Throws as checked_images does, and if the pores cannot be told without a rule.
TrainingSet make_training_set(const TrainingImages& input, std::int64_t patch,
                              std::optional<std::int64_t> downsample, const Monitor& monitor = {});

}  // namespace lithify
