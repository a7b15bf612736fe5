#pragma once

#include <filesystem>
#include <string>

#include "lithify/synthesis/rockflow/training.h"
#include "lithify/workflow/training_inputs.h"

namespace lithify {

struct TrainResult {
  std::filesystem::path file;
  std::filesystem::path samples;  ///< Training patches above the model's; redrawn as it trains.
  rockflow::Trained trained;
  double seconds = 0;
};

/// Trains a model and saves it as `file`, with a picture of samples beside it. If anything fails,
/// no new file is left.
TrainResult train(const TrainingInputs& inputs, const std::filesystem::path& file,
                  rockflow::TrainingOptions options = {}, Overwrite overwrite = Overwrite::no,
                  const Monitor& monitor = {});

std::string to_json(const TrainResult& result);

}  // namespace lithify
