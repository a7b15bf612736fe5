#pragma once

#include <filesystem>
#include <string>

#include "lithify/synthesis/rockflow/training.h"
#include "lithify/workflow/training_inputs.h"

namespace lithify {

struct TrainOptions {
  /// Otherwise the solid engine, unless an option of RockFlow's is given.
  std::optional<Engine> engine{};
  TrainingPlan plan{};
  rockflow::TrainingOptions rockflow{};
  Overwrite overwrite = Overwrite::no;
};

struct TrainResult {
  std::filesystem::path file;
  std::filesystem::path samples;  ///< Training patches above the model's.
  Trained trained;
  double seconds = 0;
};

/// Where train puts that picture.
std::filesystem::path samples_beside(std::filesystem::path file);

/// Trains a model and saves it as `file`, with a picture of samples beside it. If anything fails,
/// no new file is left.
TrainResult train(const TrainingInputs& inputs, const std::filesystem::path& file,
                  const TrainOptions& options = {}, const Monitor& monitor = {});

/// Likewise from images that are already loaded.
TrainResult train(const TrainingImages& images, const std::filesystem::path& file,
                  TrainOptions options = {}, const Monitor& monitor = {});

std::string to_json(const TrainResult& result);

}  // namespace lithify
