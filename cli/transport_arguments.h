#pragma once

#include <optional>
#include <vector>

#include "cli/command.h"
#include "lithify/transport/transport.h"

namespace lithify::cli {

/// --transport and the options of its solvers, each of which turns it on.
std::vector<Argument> transport_arguments(std::optional<TransportOptions>& options);

/// Add it after those, so that it has the last word.
Argument no_transport_argument(std::optional<TransportOptions>& options);

}  // namespace lithify::cli
