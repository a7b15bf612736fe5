#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "lithify/core/monitored_blocks.h"

namespace lithify {

using Counts = std::vector<std::int64_t>;

/// Runs `add(block, counts)` in parallel over blocks of `count` indices, and sums what each adds to
/// a list of `length` zeros. Whole numbers add up to the same in any order.
inline Counts sum_over_blocks(std::int64_t length, std::int64_t count, std::int64_t block_size,
                              const std::function<void(Range, Counts&)>& add,
                              const Monitor& monitor = {}, const std::string& stage = {}) {
  Counts totals(length);
  std::mutex mutex;
  monitored_blocks(count, block_size, monitor, stage, [&](Range block) {
    Counts counts(length);
    add(block, counts);
    const std::scoped_lock lock(mutex);
    std::ranges::transform(totals, counts, totals.begin(), std::plus());
  });
  return totals;
}

}  // namespace lithify
