#pragma once

#include <optional>

#include "lithify/image/sample_mask.h"

namespace lithify {

struct FoundSample {
  std::optional<SampleMask> inside{};  ///< Empty if every voxel is sample.
  bool has_hollow = false;  ///< A wide one in its round rim, which is taken as part of it.
};

/// The sample without the padding, air or sleeve round it, if there is any. Five slices and the two
/// at the ends decide that, and only then are all read.
FoundSample find_sample(const ImageSource& source, const Monitor& monitor = {});

}  // namespace lithify
