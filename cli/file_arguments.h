#pragma once

#include <vector>

#include "cli/command.h"
#include "lithify/io/file_options.h"

namespace lithify::cli {

std::vector<Argument> file_arguments(FileOptions& options);

}  // namespace lithify::cli
