#include "lithify/core/monitored_blocks.h"

#include <thread>

#include "lithify/core/parallel.h"

namespace lithify {

void monitored_blocks(std::int64_t count, std::int64_t block_size, const Monitor& monitor,
                      const std::string& stage, const std::function<void(Range)>& task) {
  const std::thread::id caller = std::this_thread::get_id();
  const auto report_and_run = [&](Range block) {
    if (std::this_thread::get_id() == caller) {
      monitor.report({stage, static_cast<double>(block.begin) / static_cast<double>(count)});
    }
    task(block);
  };
  parallel_blocks(count, report_and_run, block_size);
}

}  // namespace lithify
