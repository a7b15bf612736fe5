#include "lithify/synthesis/training_loop.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lithify/core/median.h"
#include "lithify/core/stopwatch.h"
#include "lithify/synthesis/checkpoint.h"

namespace lithify {
namespace {

constexpr int most_failed_steps_in_a_row = 3;
constexpr int most_recoveries = 8;
constexpr double seconds_between_checkpoints = 10;

double rate_factor(std::int64_t step, double progress) {
  const double warm_up = static_cast<double>(step + 1) / 100;
  return std::min({warm_up, 1.0, 2 * (1 - progress) + 0.01});
}

/// Twenty times in a run, but never so often that it slows a short one, nor so seldom that a long
/// one shows nothing for hours.
bool evaluation_is_due(std::int64_t steps_since, double progress_since) {
  return steps_since >= 500 || (steps_since >= 50 && progress_since >= 0.05);
}

[[noreturn]] void give_up(const Schedule& schedule) {
  throw Diverged(std::format(
      "training diverged and did not recover, so no model was saved. Try a --rate below {:g}",
      schedule.rate));
}

LoopState first_state(const TrainingTask& task, const Schedule& schedule) {
  LoopState state;
  state.best.weights = task.weights();
  state.best.held_out_loss = HUGE_VAL;
  state.latest_loss = task.is_judged_on_the_way ? task.held_out_loss(state.best.weights) : HUGE_VAL;
  state.worst_sound_loss = state.latest_loss + 1;
  state.rate = schedule.rate;
  return state;
}

/// Judges the weights if that is due, and keeps the best. Returns whether they are still sound.
bool review(const TrainingTask& task, double loss, LoopState& state) {
  state.failed_steps = std::isfinite(loss) ? 0 : state.failed_steps + 1;
  if (state.failed_steps >= most_failed_steps_in_a_row) return false;
  const bool is_due =
      state.progress >= 1 || (task.is_judged_on_the_way &&
                              evaluation_is_due(state.best.steps - state.evaluated_at_step,
                                                state.progress - state.evaluated_at_progress));
  if (!is_due) return true;
  state.evaluated_at_step = state.best.steps;
  state.evaluated_at_progress = state.progress;
  Tensors weights = task.weights();
  state.latest_loss = task.held_out_loss(weights);
  // Overfitting also raises the held-out loss, but not the training loss.
  if (!(state.latest_loss < state.worst_sound_loss) && !(loss < state.worst_sound_loss))
    return false;
  if (state.latest_loss < state.best.held_out_loss) {
    state.best.held_out_loss = state.latest_loss;
    state.best.weights = std::move(weights);
  }
  return true;
}

void recover(const TrainingTask& task, const Schedule& schedule, LoopState& state,
             const Monitor& monitor) {
  if (++state.best.recoveries > most_recoveries) give_up(schedule);
  task.restore(state.best.weights);
  state.rate /= 4;
  state.failed_steps = 0;
  monitor.note(std::format(
      "training diverged at step {}, so it goes back to its best weights with the rate lowered to "
      "{:.2g}",
      state.best.steps, state.rate));
}

}  // namespace

TrainingResult run_training(const TrainingTask& task, const Schedule& schedule,
                            const Monitor& monitor, Checkpoint* checkpoint) {
  const Stopwatch clock;
  std::optional<LoopState> saved = checkpoint ? checkpoint->begin_run() : std::nullopt;
  if (saved && saved->progress >= 1) return saved->best;
  if (saved) task.resume(saved->task);
  LoopState state = saved ? std::move(*saved) : first_state(task, schedule);
  const double first_progress = state.progress;
  std::vector<double> step_seconds;
  Stopwatch since_saved;
  const auto save = [&] {
    if (!step_seconds.empty()) state.best.step_seconds = median_of(step_seconds);
    if (!checkpoint) return;
    state.task = state.progress < 1 ? task.state() : Tensors();
    checkpoint->save(state, monitor);
    since_saved = {};
  };

  while (state.progress < 1) {
    try {
      monitor.report({"Training", state.progress, task.describe(state.latest_loss)});
    } catch (const Cancelled&) {
      save();
      throw;
    }
    if (since_saved.seconds() > seconds_between_checkpoints) save();
    const Stopwatch step_clock;
    const std::int64_t step = state.best.steps++;
    const double loss = task.step(step, state.rate * rate_factor(step, state.progress));
    step_seconds.push_back(step_clock.seconds());
    state.progress = schedule.seconds ? first_progress + clock.seconds() / *schedule.seconds
                                      : static_cast<double>(step + 1) / schedule.steps;
    if (!review(task, loss, state)) recover(task, schedule, state, monitor);
  }
  if (!(state.best.held_out_loss < state.worst_sound_loss)) give_up(schedule);
  save();
  monitor.report({"Training", 1, task.describe(state.best.held_out_loss)});
  return state.best;
}

}  // namespace lithify
