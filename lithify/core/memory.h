#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "lithify/core/error.h"

namespace lithify {

/// Bytes that this process can have on top of what it holds: the least that the computer, its
/// control group (Slurm, Docker) and its resource limits (ulimit) leave.
double available_memory();

/// Throws InputError if a job needs more than that, rather than let the system end it half-way.
/// `hint`, such as "Try --region", ends the message.
void check_memory(std::string_view job, double bytes, std::string_view hint = {});

/// Memory for bulk data, aligned for any vector instruction. Its contents start undefined.
std::shared_ptr<std::byte> allocate_bytes(std::size_t bytes);

}  // namespace lithify
