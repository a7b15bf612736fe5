#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "lithify/core/monitor.h"
#include "lithify/core/shape.h"

namespace lithify {

/// parallel_blocks for long work: reports its progress as `stage`, and stops if the monitor asks.
void monitored_blocks(std::int64_t count, std::int64_t block_size, const Monitor& monitor,
                      const std::string& stage, const std::function<void(Range)>& task);

}  // namespace lithify
