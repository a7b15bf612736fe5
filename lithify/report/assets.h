#pragma once

#include <string_view>

namespace lithify {

/// The contents of a file that the build embedded, by its name, such as "report.css".
std::string_view asset(std::string_view name);

}  // namespace lithify
