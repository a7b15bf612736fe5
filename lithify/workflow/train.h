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
  /// Goes on from the checkpoint of the same job, if there is one, and keeps its finished model.
  bool resume = false;
};

struct TrainResult {
  std::filesystem::path file;
  std::filesystem::path samples;  ///< Training patches above the model's.
  Trained trained;
  double seconds = 0;
};

/// Where train puts that picture.
std::filesystem::path samples_beside(std::filesystem::path file);

/// For the files of the job that makes this model. One that is resumed may replace its own.
Overwrite overwrite_rule(const std::filesystem::path& file, const TrainOptions& options);

/// Throws InputError unless train could write `file`.
void check_model_output(const std::filesystem::path& file, const TrainOptions& options);

/// Trains a model and saves it as `file`, with a picture of samples beside it. Until then there
/// is a checkpoint beside it too, which stays if training is interrupted or the model cannot be
/// saved.
TrainResult train(const TrainingInputs& inputs, const std::filesystem::path& file,
                  const TrainOptions& options = {}, const Monitor& monitor = {});

/// Likewise from images that are already loaded.
TrainResult train(const TrainingImages& images, const std::filesystem::path& file,
                  TrainOptions options = {}, const Monitor& monitor = {});

std::string to_json(const TrainResult& result);

}  // namespace lithify
