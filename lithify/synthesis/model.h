#pragma once

#include <cstdint>
#include <filesystem>

#include "lithify/io/safetensors.h"
#include "lithify/synthesis/rockflow/settings.h"
#include "lithify/synthesis/statistics.h"

namespace lithify {

inline constexpr int model_format_version = 1;

struct TrainingRecord {
  std::uint64_t seed = 0;
  std::int64_t steps = 0;
  double bits_per_dimension = 0;
  bool is_held_out =
      false;  ///< Otherwise the images were too small, and it is from training patches.
};

struct Model {
  ImageStatistics images;
  TrainingRecord training;
  rockflow::Settings settings;
  rockflow::Calibration calibration;
  Tensors weights;

  std::int64_t parameter_count() const;
};

/// One safetensors file, with everything but the weights in its metadata.
void save_model(const std::filesystem::path& path, const Model& model, Overwrite overwrite);

/// Throws InputError if the file is missing, is no model, is damaged, or has a newer format.
Model load_model(const std::filesystem::path& path);

}  // namespace lithify
