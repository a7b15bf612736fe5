#pragma once

#include "cli/summary.h"
#include "lithify/workflow/compare.h"

namespace lithify::cli {

/// The table of properties, then the lines of `summary`, then the verdict.
std::string to_text(const CompareResult& result, Summary summary = {});

}  // namespace lithify::cli
