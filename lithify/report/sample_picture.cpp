#include "lithify/report/sample_picture.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lithify/core/parallel.h"
#include "lithify/image/crop.h"
#include "lithify/image/values.h"
#include "lithify/report/pictures.h"

namespace lithify {
namespace {

using Colour = std::array<double, 3>;

constexpr Colour blue = {0, 130, 255};
constexpr Colour orange = {240, 110, 0};
constexpr std::int64_t gap = 12;

/// From the sample where that has shades, since lettering and padding would dull them.
Colouring colouring_for(const SampleView& view) {
  const Shape& shape = view.inside.shape();
  const Image part = crop(view.frame, {.y = Range{view.top, view.top + shape.y},
                                       .x = Range{view.left, view.left + shape.x}});
  if (view.inside.count() > 0) {
    const Image values = values_inside(part, view.inside).read_all();
    if (count_undefined(values) == 0 && count_values(values, most_labels).empty())
      return colouring_of(values);
  }
  return {std::vector(view.frame.channels(), value_range(view.frame))};
}

Colour mix(const Colour& from, const Colour& to, double share) {
  return {std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share),
          std::lerp(from[2], to[2], share)};
}

class Panel {
 public:
  explicit Panel(const SampleView& view)
      : view_(&view),
        shades_(shades_of(view.frame, colouring_for(view))),
        inside_(view.inside.draw()) {}

  Colour plain(std::int64_t y, std::int64_t x) const {
    const std::int64_t channels = shades_.channels();
    const auto pixel =
        shades_.values<std::uint8_t>().subspan((y * shades_.shape().x + x) * channels);
    return {1.0 * pixel[0], 1.0 * pixel[1 % channels], 1.0 * pixel[2 % channels]};
  }

  Colour marked(std::int64_t y, std::int64_t x, bool is_on_stripe) const {
    const Colour colour = plain(y, x);
    if (!is_set(inside_, y, x)) return mix(colour, orange, is_on_stripe ? 0.85 : 0.35);
    if (view_->pores && is_set(*view_->pores, y, x)) return mix(colour, blue, 0.8);
    // Without its own colour, so that blue in the picture is not taken for a mark.
    const double gray = (colour[0] + colour[1] + colour[2]) / 3;
    return {gray, gray, gray};
  }

 private:
  bool is_set(const Mask& mask, std::int64_t y, std::int64_t x) const {
    y -= view_->top;
    x -= view_->left;
    return y >= 0 && x >= 0 && y < mask.shape().y && x < mask.shape().x &&
           mask.values<std::uint8_t>()[y * mask.shape().x + x] != 0;
  }

  const SampleView* view_;
  Image shades_;
  Mask inside_;
};

}  // namespace

Image draw_sample(std::span<const SampleView> views) {
  const Shape frame = views.front().frame.shape();
  const bool is_single = views.size() == 1;
  double zoom = (is_single ? 900.0 : 600.0) / std::max(frame.y, frame.x);
  if (zoom > 1) zoom = std::floor(zoom);
  const Shape cell{1, std::max(1L, std::lround(zoom * frame.y)),
                   std::max(1L, std::lround(zoom * frame.x))};
  const Shape cells = is_single ? Shape{1, 1, 2} : Shape{1, 2, std::ssize(views)};
  Image sheet({.shape = {1, cells.y * (cell.y + gap) - gap, cells.x * (cell.x + gap) - gap},
               .channels = 3});
  const std::span<std::uint8_t> pixels = sheet.values<std::uint8_t>();
  std::ranges::fill(pixels, 255);
  const auto paint = [&](std::int64_t place, std::int64_t y, std::int64_t x, const Colour& colour) {
    const std::int64_t row = place / cells.x * (cell.y + gap) + y;
    const std::int64_t column = place % cells.x * (cell.x + gap) + x;
    std::ranges::transform(colour, &pixels[3 * (row * sheet.shape().x + column)],
                           [](double value) { return std::lround(value); });
  };
  for (std::int64_t i = 0; i < std::ssize(views); ++i) {
    const Panel panel(views[i]);
    parallel_for(cell.y, [&](std::int64_t y) {
      const std::int64_t row = (2 * y + 1) * frame.y / (2 * cell.y);
      for (std::int64_t x = 0; x < cell.x; ++x) {
        const std::int64_t column = (2 * x + 1) * frame.x / (2 * cell.x);
        paint(i, y, x, panel.plain(row, column));
        paint(i + std::ssize(views), y, x, panel.marked(row, column, (y + x) % 14 < 3));
      }
    });
  }
  return sheet;
}

}  // namespace lithify
