#include "lithify/synthesis/training_loop.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "lithify/core/median.h"
#include "lithify/core/stopwatch.h"

namespace lithify {
namespace {

constexpr int most_failed_steps_in_a_row = 3;
constexpr int most_recoveries = 8;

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
  throw std::runtime_error(std::format(
      "training diverged and did not recover, so no model was saved. Try a --rate below {:g}",
      schedule.rate));
}

}  // namespace

TrainingResult run_training(const TrainingTask& task, const Schedule& schedule,
                            const Monitor& monitor) {
  const Stopwatch clock;
  TrainingResult best{.weights = task.weights(),
                      .held_out_loss = std::numeric_limits<double>::infinity()};
  double latest_loss = task.is_judged_on_the_way ? task.held_out_loss(best.weights) : HUGE_VAL;
  const double worst_sound_loss = latest_loss + 1;
  std::vector<double> step_seconds;
  double rate = schedule.rate;
  double progress = 0;
  double evaluated_at_progress = 0;
  std::int64_t evaluated_at_step = 0;
  int failed_steps = 0;

  while (progress < 1) {
    monitor.report({"Training", progress, task.describe(latest_loss)});
    const Stopwatch step_clock;
    const double loss = task.step(best.steps, rate * rate_factor(best.steps, progress));
    step_seconds.push_back(step_clock.seconds());
    ++best.steps;
    progress = schedule.seconds
                   ? clock.seconds() / *schedule.seconds
                   : static_cast<double>(best.steps) / static_cast<double>(schedule.steps);
    failed_steps = std::isfinite(loss) ? 0 : failed_steps + 1;
    bool diverged = failed_steps >= most_failed_steps_in_a_row;

    const bool is_due = progress >= 1 || (task.is_judged_on_the_way &&
                                          evaluation_is_due(best.steps - evaluated_at_step,
                                                            progress - evaluated_at_progress));
    if (is_due && !diverged) {
      evaluated_at_step = best.steps;
      evaluated_at_progress = progress;
      Tensors weights = task.weights();
      latest_loss = task.held_out_loss(weights);
      // Overfitting also raises the held-out loss, but not the training loss.
      diverged = !(latest_loss < worst_sound_loss) && !(loss < worst_sound_loss);
      if (!diverged && latest_loss < best.held_out_loss) {
        best.held_out_loss = latest_loss;
        best.weights = std::move(weights);
      }
    }
    if (!diverged) continue;
    if (++best.recoveries > most_recoveries) give_up(schedule);
    task.restore(best.weights);
    rate /= 4;
    failed_steps = 0;
    monitor.note(
        std::format("training diverged at step {}, so it goes back to its best weights "
                    "with the rate lowered to {:.2g}",
                    best.steps, rate));
  }
  if (!(best.held_out_loss < worst_sound_loss)) give_up(schedule);
  monitor.report({"Training", 1, task.describe(best.held_out_loss)});
  best.step_seconds = median_of(step_seconds);
  return best;
}

}  // namespace lithify
