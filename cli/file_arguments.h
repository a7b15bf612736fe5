#pragma once

#include <vector>

#include "cli/command.h"
#include "lithify/io/file_options.h"

namespace lithify::cli {

/// --shape, --dtype, --byte-order, --offset and --dataset.
std::vector<Argument> file_arguments(FileOptions& options);

}  // namespace lithify::cli
