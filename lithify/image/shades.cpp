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

}  // namespace lithify
