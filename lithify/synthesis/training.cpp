#include "lithify/synthesis/training.h"

#include "lithify/core/check.h"

namespace lithify {

Schedule choose_schedule(const TrainingPlan& plan, std::int64_t usual_steps, double rate) {
  if (plan.steps && plan.minutes) throw InputError("give either --steps or --minutes, not both");
  Schedule schedule{.steps = plan.steps.value_or(usual_steps), .rate = rate};
  check_range("--steps", schedule.steps, 1, 1'000'000'000);
  if (plan.minutes) {
    check_range("--minutes", *plan.minutes, 0.001, 1e6);
    schedule.seconds = 0.87 * 60 * *plan.minutes;  // the rest is for calibration
  }
  return schedule;
}

}  // namespace lithify
