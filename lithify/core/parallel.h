#pragma once

#include <cstdint>
#include <functional>

#include "lithify/core/shape.h"

namespace lithify {

/// Threads that parallel work started from this thread will use: 1 inside a parallel_for.
int thread_count();

/// Sets that number, for Lithify and LibTorch alike. The default is one a core.
void set_thread_count(int count);

/// Calls `task(i)` for each i from 0 to count - 1, in no fixed order. A task should be worth a few
/// microseconds. If tasks throw, the rest are skipped and one exception is rethrown here.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

/// The same for the indices from 0 to count - 1 cut into blocks of `block_size`; the last block may
/// be shorter. The default suits a cheap loop over voxels.
void parallel_blocks(std::int64_t count, const std::function<void(Range)>& task,
                     std::int64_t block_size = 1 << 16);

}  // namespace lithify
