#pragma once

#include <string>

namespace lithify {

/// What surrounds the plain, little-endian values of a volume in a file.
struct VolumeFrame {
  std::string header{};
  std::string trailer{};
};

}  // namespace lithify
