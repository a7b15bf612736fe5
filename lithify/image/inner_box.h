#pragma once

#include "lithify/core/region.h"
#include "lithify/image/sample_mask.h"

namespace lithify {

/// The largest box inside the sample, with all three ranges given. Its ends along z are sought
/// among 17 places, from the first slice of the sample to the last.
Region inner_box(const SampleMask& mask);

/// Every slice cut to the largest rectangle in the sample's middle slice, since padding would make
/// any two slices look alike.
ImageSource middle_of(const ImageSource& source, const std::optional<SampleMask>& mask);

}  // namespace lithify
