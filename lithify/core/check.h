#pragma once

#include <string_view>
#include <type_traits>

#include "lithify/core/error.h"

namespace lithify {

/// Throws InputError unless least <= value <= most, which NaN is not.
template <class Number>
void check_range(std::string_view what, Number value, std::type_identity_t<Number> least,
                 std::type_identity_t<Number> most) {
  if (value >= least && value <= most) return;
  throw InputError("{} must be from {} to {}, not {}", what, least, most, value);
}

}  // namespace lithify
