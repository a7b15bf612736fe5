#pragma once

#include <cstdint>
#include <string>

#include "lithify/synthesis/device.h"
#include "lithify/synthesis/model.h"
#include "lithify/synthesis/rockflow/score.h"
#include "lithify/workflow/training_inputs.h"

namespace lithify {

struct ScoreOptions {
  Device device = Device::automatic;
  std::uint64_t seed = 0;  ///< For the noise that makes pixel values continuous.
};

struct ScoreResult {
  rockflow::Score score;
  TrainingRecord training;  ///< With the model's score on its own images, to compare.
};

/// How likely the images are under a rockflow model.
ScoreResult score(const Model& model, const TrainingInputs& inputs,
                  const ScoreOptions& options = {}, const Monitor& monitor = {});

std::string to_json(const ScoreResult& result);

}  // namespace lithify
