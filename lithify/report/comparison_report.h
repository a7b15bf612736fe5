#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lithify/comparison/comparison.h"

namespace lithify {

/// One HTML file that needs no network. `summary` is the JSON of `lithify compare`. The page holds
/// the middle of the real rock and of the first few synthetic ones, to slice and to turn.
std::string comparison_report(std::string_view summary, const Rock& real,
                              std::span<const Rock> synthetic, const ProfileOptions& options);

}  // namespace lithify
