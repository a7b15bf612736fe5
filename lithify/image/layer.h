#pragma once

#include <cstdint>
#include <optional>

#include "lithify/image/circle.h"
#include "lithify/image/shades.h"

namespace lithify {

/// The part of a slice that has not been left out so far.
struct Field {
  std::optional<double> padding{};  ///< A value that only the outside has. It may be NaN.
  std::optional<Circle> bound{};
};

/// What surrounds a sample within a field, such as air or a sleeve. All else is its content.
struct Layer {
  enum class Kind { one_value, dark, bright };

  Field field{};
  Kind kind = Kind::one_value;
  double level = 0;     ///< That value, or the threshold.
  double contrast = 0;  ///< Between the two sides of the threshold.
};

/// A slice as a layer divides it. Any point may be asked about, also one beyond the frame.
class LayerView {
 public:
  /// `shades` must outlive this.
  LayerView(const Shades& shades, const Layer& layer) : shades_(&shades), layer_(layer) {}

  const Shape& shape() const { return shades_->shape(); }
  const Layer& layer() const { return layer_; }

  bool is_in_field(Point point) const { return shade(point).has_value(); }
  bool is_content(Point point) const;

  /// Whether the field has more values than an image of labels.
  bool is_gray() const;

  /// Empty outside the field, and for NaN.
  std::optional<double> shade(Point point) const;

  /// The mean of the 3 x 3 pixels there that are in the field.
  std::optional<double> smooth_shade(Point point) const;

 private:
  const Shades* shades_;
  Layer layer_;
};

/// Calls `visit` with about `side` x `side` pixels, evenly spread over a slice.
template <class Visit>
void for_grid(const Shape& shape, std::int64_t side, Visit visit) {
  const Shape step{1, divide_up(shape.y, side), divide_up(shape.x, side)};
  for (std::int64_t y = step.y / 2; y < shape.y; y += step.y) {
    for (std::int64_t x = step.x / 2; x < shape.x; x += step.x)
      visit(Point{static_cast<double>(y), static_cast<double>(x)});
  }
}

}  // namespace lithify
