#pragma once

#include <unistd.h>

#include <cstddef>
#include <memory>
#include <string_view>

#include "lithify/core/error.h"

namespace lithify {

/// Bytes of memory in this computer.
inline double physical_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Throws InputError if a job needs more than that, rather than let the system end it half-way.
inline void check_memory(std::string_view job, double bytes) {
  if (bytes <= physical_memory()) return;
  throw InputError("{} needs about {:.0f} GB of memory, but this computer has {:.0f} GB", job,
                   bytes / 1e9, physical_memory() / 1e9);
}

/// Memory for bulk data, aligned for any vector instruction. Its contents start undefined.
std::shared_ptr<std::byte> allocate_bytes(std::size_t bytes);

}  // namespace lithify
