#pragma once

#include <cstdint>
#include <filesystem>

#include "lithify/io/safetensors.h"
#include "lithify/synthesis/rockflow/settings.h"
#include "lithify/synthesis/solid/recipe.h"
#include "lithify/synthesis/statistics.h"

namespace lithify {

inline constexpr int model_format_version = 1;

enum class Engine { solid, rockflow };

constexpr std::string_view to_string(Engine engine) {
  return engine == Engine::solid ? "solid" : "rockflow";
}

struct TrainingRecord {
  std::uint64_t seed = 0;
  std::int64_t steps = 0;
  double bits_per_dimension = 0;  ///< This and the next are for RockFlow only.
  bool is_held_out =
      false;  ///< Otherwise the images were too small, and it is from training patches.
};

struct Model {
  ImageStatistics images;
  TrainingRecord training;
  rockflow::Settings settings{};  ///< These two are for RockFlow only,
  rockflow::Calibration calibration{};
  Tensors weights{};
  std::optional<solid::Recipe> solid{};  ///< and this for the solid engine.
  std::string job{};  ///< The images and options that it was trained with, as --resume checks them.

  Engine engine() const { return solid ? Engine::solid : Engine::rockflow; }
  std::int64_t parameter_count() const;
};

/// One safetensors file, with everything but the weights in its metadata.
void save_model(const std::filesystem::path& path, const Model& model, Overwrite overwrite);

/// Throws InputError if the file is missing, is no model, is damaged, or has a newer format.
Model load_model(const std::filesystem::path& path);

}  // namespace lithify
