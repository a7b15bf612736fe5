#pragma once

#include "cli/command.h"

namespace lithify::cli {

Command measure_command();
Command info_command();

}  // namespace lithify::cli
