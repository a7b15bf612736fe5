#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lithify/core/monitor.h"
#include "lithify/io/safetensors.h"

namespace lithify {

/// The rate warms up, holds until half-way, and then falls to nearly nothing.
struct Schedule {
  std::int64_t steps = 0;
  std::optional<double> seconds{};  ///< Replaces `steps` as the measure of progress.
  double rate = 0;
};

/// What an engine gives the loop.
struct TrainingTask {
  /// Returns the loss before the step, which is not finite if the step failed.
  std::function<double(std::int64_t step, double rate)> step;
  std::function<Tensors()> weights;
  std::function<void(const Tensors& weights)> restore;
  /// Of the current weights.
  std::function<double(const Tensors& weights)> held_out_loss;
  std::function<std::string(double loss)> describe;
  bool is_judged_on_the_way = true;  ///< Otherwise only at the end, as suits a brief trial.
};

struct TrainingResult {
  Tensors weights;  ///< Those with the lowest held-out loss.
  double held_out_loss = 0;
  std::int64_t steps = 0;
  double step_seconds = 0;  ///< The median.
  std::int64_t recoveries = 0;
};

/// When the loss stops being finite or ends up far worse than at the start, goes back to the best
/// weights and lowers the rate. Throws std::runtime_error if that never gives sound weights.
TrainingResult run_training(const TrainingTask& task, const Schedule& schedule,
                            const Monitor& monitor = {});

}  // namespace lithify
