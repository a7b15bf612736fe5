#include "lithify/core/parallel.h"

#include <omp.h>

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

}  // namespace lithify
