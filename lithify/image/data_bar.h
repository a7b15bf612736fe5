#pragma once

#include <cstdint>

#include "lithify/core/image.h"

namespace lithify {

/// How many rows at the bottom of a slice show an instrument's data bar, judged by the pixels.
std::int64_t find_data_bar(const Image& slice);

}  // namespace lithify
