#pragma once

#include <span>
#include <vector>

#include "cli/command.h"

namespace lithify::cli {

struct Call {
  const Command* command = nullptr;  ///< Null if only help or the version was asked for and shown.
  bool wants_json = false;
};

/// Reads the program's arguments into the targets of the command that they name, and sets the
/// number of threads. Throws InputError for a wrong call.
Call parse_call(const std::vector<Command>& commands, std::span<char*> words);

}  // namespace lithify::cli
