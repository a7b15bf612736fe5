#pragma once

// What the training of every engine takes and gives.

#include <cstdint>
#include <functional>
#include <optional>

#include "lithify/synthesis/device.h"
#include "lithify/synthesis/model.h"
#include "lithify/synthesis/training_loop.h"

namespace lithify {

struct TrainingPlan {
  /// At most one of the two. Otherwise the engine's usual number of steps.
  std::optional<std::int64_t> steps{};
  std::optional<double> minutes{};
  std::optional<std::int64_t> downsample{};  ///< Otherwise only where the features are too large.
  std::uint64_t seed = 0;
  Hardware hardware{};
  Checkpoint* checkpoint = nullptr;

  /// Called at least once, with patches of the training images and as many from the model.
  std::function<void(const Image& real, const Image& generated)> on_samples{};
};

/// Throws InputError if the plan has both a number of steps and a time, or one out of range.
Schedule choose_schedule(const TrainingPlan& plan, std::int64_t usual_steps, double rate);

struct Trained {
  Model model;
  Hardware hardware;
  double step_seconds = 0;  ///< The median.
  std::int64_t recoveries = 0;
  std::int64_t resumed_from_step = 0;
};

}  // namespace lithify
