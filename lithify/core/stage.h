#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "lithify/core/monitor.h"

namespace lithify {

/// For work too short to report, which can still be stopped.
inline Monitor quiet(const Monitor& monitor) { return {.should_stop = monitor.should_stop}; }

/// Shows many pieces of work as one stage, whose progress never goes back.
class Stage {
 public:
  /// The monitor must outlive this. `total` is in any unit of work.
  Stage(const Monitor& monitor, std::string name, double total)
      : monitor_(&monitor), name_(std::move(name)), total_(total) {}

  /// For the next `amount` of work, whose own stage shows if it has no detail. This must outlive
  /// it.
  Monitor next(double amount) {
    const double start = std::exchange(planned_, planned_ + amount);
    Monitor part = *monitor_;
    part.on_progress = [this, start, amount](const Progress& progress) {
      shown_ = std::max(shown_, (start + amount * progress.fraction) / total_);
      monitor_->report({name_, shown_, progress.detail.empty() ? progress.stage : progress.detail});
    };
    return part;
  }

 private:
  const Monitor* monitor_;
  std::string name_;
  double total_;
  double planned_ = 0;
  double shown_ = 0;
};

}  // namespace lithify
