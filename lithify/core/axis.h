#pragma once

#include <array>
#include <string_view>

namespace lithify {

enum class Axis { z, y, x };

inline constexpr std::array all_axes{Axis::z, Axis::y, Axis::x};

constexpr std::string_view to_string(Axis axis) {
  return std::string_view("zyx").substr(static_cast<std::size_t>(axis), 1);
}

/// The member z, y or x of a Shape, a Spacing or a ByAxis.
template <class Triple>
constexpr auto& along(Triple& triple, Axis axis) {
  if (axis == Axis::z) return triple.z;
  return axis == Axis::y ? triple.y : triple.x;
}

template <class T>
struct ByAxis {
  T z{};
  T y{};
  T x{};

  T& operator[](Axis axis) { return along(*this, axis); }
  const T& operator[](Axis axis) const { return along(*this, axis); }
};

}  // namespace lithify
