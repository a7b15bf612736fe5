#pragma once

#include <cstdint>

#include "lithify/core/image.h"

namespace lithify {

/// Replaces each `factor` x `factor` block of every slice by its mean, rounded to the same type,
/// and scales the pixel size. Rows and columns that do not fill a block are dropped.
///
/// A two-valued image stays two-valued: the blocks richest in the high value take it, as many as
/// keep its share. Labels are not blended: a block takes the one at its centre.
/// Throws InputError unless the factor is from 1 to the shorter side.
Image downsample(const Image& image, std::int64_t factor);

}  // namespace lithify
