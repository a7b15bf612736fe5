#pragma once

#include <functional>

#include "lithify/core/image.h"

namespace lithify {

/// Puts a volume into an OutputFile in one format.
struct VolumeEncoder {
  std::function<void(const Image& next_slices)> write{};
  std::function<void()> finish = [] {};
};

}  // namespace lithify
