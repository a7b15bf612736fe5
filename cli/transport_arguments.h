#pragma once

#include <optional>
#include <vector>

#include "cli/command.h"
#include "lithify/transport/transport.h"

namespace lithify::cli {

/// --transport and the options of its solvers, each of which turns it on.
std::vector<Argument> transport_arguments(std::optional<TransportOptions>& options);

}  // namespace lithify::cli
