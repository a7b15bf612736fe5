#pragma once

#include <functional>
#include <string>

#include "lithify/core/error.h"

namespace lithify {

struct Progress {
  std::string stage;     ///< Such as "Training".
  double fraction = 0;   ///< Of this stage, from 0 to 1.
  std::string detail{};  ///< Such as the latest loss.
};

/// How long work talks to its caller. Any member may be empty. All are called on the thread that
/// started the work.
struct Monitor {
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const std::string&)> on_note{};  ///< Assumptions made, and warnings.
  std::function<bool()> should_stop{};

  /// Throws Cancelled if the caller wants the work to stop.
  void stop_if_asked() const {
    if (should_stop && should_stop()) throw Cancelled();
  }

  /// Stops likewise.
  void report(const Progress& progress) const {
    stop_if_asked();
    if (on_progress) on_progress(progress);
  }

  void note(const std::string& text) const {
    if (on_note) on_note(text);
  }
};

}  // namespace lithify
