#include "lithify/core/parallel.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "lithify/core/error.h"

namespace lithify {

int thread_count() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void set_thread_count(int count) {
  constexpr int most = 1024;
  if (count < 1 || count > most) {
    throw InputError("the number of threads must be from 1 to {}, not {}", most, count);
  }
  omp_set_num_threads(count);
}

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  if (count == 1 || thread_count() == 1) {
    for (std::int64_t i = 0; i < count; ++i) task(i);
    return;
  }
  // An exception that left the OpenMP region would end the program.
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t i = 0; i < count; ++i) {
    if (failed) continue;
    try {
      task(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_blocks(std::int64_t count, const std::function<void(Range)>& task,
                     std::int64_t block_size) {
  block_size = std::max<std::int64_t>(block_size, 1);
  parallel_for(divide_up(count, block_size), [&](std::int64_t block) {
    task({block * block_size, std::min((block + 1) * block_size, count)});
  });
}

}  // namespace lithify
