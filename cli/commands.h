#pragma once

#include "cli/command.h"

namespace lithify::cli {

Command reconstruct_command();
Command train_command();
Command generate_command();
Command score_command();
Command pores_command();
Command measure_command();
Command compare_command();
Command info_command();
Command convert_command();

}  // namespace lithify::cli
