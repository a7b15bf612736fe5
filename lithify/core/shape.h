#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lithify {

/// A size in voxels. x varies fastest, as in NumPy. A 2D image has z = 1.
struct Shape {
  std::int64_t z = 0;
  std::int64_t y = 0;
  std::int64_t x = 0;

  std::int64_t slice_size() const { return y * x; }
  std::int64_t size() const { return z * y * x; }
  bool operator==(const Shape&) const = default;
};

/// The indices from `begin` up to but not including `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// "16 x 400 x 400", or "400 x 400" for a 2D image.
std::string to_string(const Shape& shape);

/// Reads "N" (a cube) or "Z,Y,X". Throws InputError unless every length is a positive integer.
Shape parse_shape(std::string_view text);

/// The quotient rounded up, for a non-negative value and a positive divisor.
constexpr std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace lithify
