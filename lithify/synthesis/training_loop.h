#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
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
  /// All that later steps depend on, for a checkpoint.
  std::function<Tensors()> state{};
  std::function<void(const Tensors& state)> resume{};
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

/// A run between two steps.
struct LoopState {
  TrainingResult best;
  Tensors task{};
  double latest_loss = 0;
  double worst_sound_loss = 0;
  double rate = 0;
  double progress = 0;
  double evaluated_at_progress = 0;
  std::int64_t evaluated_at_step = 0;
  std::int64_t failed_steps = 0;  ///< In a row.
};

class Checkpoint;

class Diverged : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// When the loss stops being finite or ends up far worse than at the start, goes back to the best
/// weights and lowers the rate. Throws Diverged if that never gives sound weights.
/// With a checkpoint, starts from it, and saves to it every few seconds, when stopped and at the
/// end.
TrainingResult run_training(const TrainingTask& task, const Schedule& schedule,
                            const Monitor& monitor = {}, Checkpoint* checkpoint = nullptr);

}  // namespace lithify
