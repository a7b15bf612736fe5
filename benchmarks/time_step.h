#pragma once

#include <algorithm>
#include <format>
#include <functional>
#include <iostream>
#include <string_view>

#include "lithify/core/stopwatch.h"

namespace lithify {

/// Prints "name=seconds" for the shortest of as many runs as start within 0.3 s.
inline void time_step(std::string_view name, const std::function<void()>& step) {
  const Stopwatch total;
  double best = 1e9;
  while (total.seconds() < 0.3) {
    const Stopwatch once;
    step();
    best = std::min(best, once.seconds());
  }
  std::cout << std::format("{}={}\n", name, best);
}

}  // namespace lithify
