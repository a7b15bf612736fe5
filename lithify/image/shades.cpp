#include "lithify/image/shades.h"

#include <utility>

namespace lithify {
namespace {

template <class T>
double first_channel(const void* values, std::int64_t index) {
  return static_cast<const T*>(values)[index];
}

template <class T>
double luminance(const void* values, std::int64_t index) {
  const T* const colour = static_cast<const T*>(values) + index;
  return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2];
}

}  // namespace

Shades::Shades(Image slice) : slice_(std::move(slice)), values_(slice_.bytes().data()) {
  with_value_type(slice_.type(), [&]<class T>(T) {
    read_ = slice_.channels() == 3 ? luminance<T> : first_channel<T>;
  });
}

bool is_noisy(const Shades& shades, std::optional<std::int64_t> rows) {
  const std::int64_t height = rows.value_or(shades.shape().y);
  std::int64_t lead = 0;
  for (std::int64_t y = 0; y < height; y += divide_up(height, 32)) {
    for (std::int64_t x = 2; x < shades.shape().x; x += divide_up(shades.shape().x, 64))
      lead += shades.at(y, x) != shades.at(y, x - 2) ? 1 : -1;
  }
  return lead > 0;
}

}  // namespace lithify
