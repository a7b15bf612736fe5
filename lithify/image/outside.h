#pragma once

#include <optional>

#include "lithify/image/sample_mask.h"

namespace lithify {

/// The sample without the padding, air or sleeve round it, if there is any. Five slices decide
/// that, and only then are all read.
std::optional<SampleMask> find_sample(const ImageSource& source, const Monitor& monitor = {});

}  // namespace lithify
