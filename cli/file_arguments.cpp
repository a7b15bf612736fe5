#include "cli/file_arguments.h"

namespace lithify::cli {

std::vector<Argument> file_arguments(FileOptions& /*options*/) { return {}; }

}  // namespace lithify::cli
