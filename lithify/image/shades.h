#pragma once

#include <cstdint>
#include <optional>

#include "lithify/core/image.h"

namespace lithify {

/// The brightness of single pixels of a slice, for work that looks at few of them. Of colour it is
/// the luminance, and of other channels the first.
class Shades {
 public:
  explicit Shades(Image slice);

  const Shape& shape() const { return slice_.shape(); }

  double at(std::int64_t y, std::int64_t x) const {
    return read_(values_, (y * shape().x + x) * slice_.channels());
  }

 private:
  Image slice_;
  const void* values_;
  double (*read_)(const void* values, std::int64_t index) = nullptr;
};

/// Whether most neighbours differ in the first `rows` rows, or in all.
bool is_noisy(const Shades& shades, std::optional<std::int64_t> rows = {});

}  // namespace lithify
