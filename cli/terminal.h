#pragma once

#include "lithify/core/monitor.h"

namespace lithify::cli {

/// Shows notes and progress on standard error: a bar with the time left on a terminal, and
/// otherwise a line for every tenth of a stage. From this call on, the first Ctrl-C, SIGTERM or
/// SIGHUP asks the work to stop, and a second ends the program. An unfinished bar is cleared with
/// the monitor.
Monitor terminal_monitor();

}  // namespace lithify::cli
