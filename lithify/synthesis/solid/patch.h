#pragma once

#include <cstdint>
#include <vector>

#include "lithify/synthesis/networks/matrix.h"

namespace lithify::solid {

/// Several planes of values over a rectangle of a slice. It is stored in strips of two rows, each a
/// matrix with a row for each plane, which is what a network multiplies.
class Patch {
 public:
  static constexpr std::int64_t strip_height = 2;

  /// Zeros. The height is even and the width a multiple of 16.
  Patch(std::int64_t planes, std::int64_t height, std::int64_t width)
      : strips_(height / strip_height, networks::Matrix(planes, strip_height * width)),
        width_(width) {}

  std::int64_t height() const { return strip_height * std::ssize(strips_); }
  std::int64_t width() const { return width_; }
  std::int64_t planes() const { return strips_.front().rows(); }

  std::vector<networks::Matrix>& strips() { return strips_; }
  const std::vector<networks::Matrix>& strips() const { return strips_; }

  float* row(std::int64_t plane, std::int64_t y) {
    return strips_[y / strip_height].row(plane) + y % strip_height * width_;
  }
  const float* row(std::int64_t plane, std::int64_t y) const {
    return strips_[y / strip_height].row(plane) + y % strip_height * width_;
  }

 private:
  std::vector<networks::Matrix> strips_;
  std::int64_t width_;
};

}  // namespace lithify::solid
