// Each run adds its moments in closed form. Coordinates are doubled and taken from the middle of
// the bounding box, so the sums are whole numbers, exact for all but very large pores, and mirror
// images get the same values.

#include "lithify/pores/moments.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lithify {
namespace {

constexpr double pixel_variance = 1.0 / 12;

}  // namespace

Moments moments_of(Component pore) {
  const Bounds bounds = bounds_of(pore);
  const auto middle_x = static_cast<double>(bounds.x.begin + bounds.x.end - 1);
  const auto middle_y = static_cast<double>(bounds.y.begin + bounds.y.end - 1);
  Moments sum;
  for (const Run& run : pore) {
    const double count = run.size();
    const double x = 2.0 * run.begin + count - 1 - middle_x;
    const double y = 2.0 * run.y - middle_y;
    const double spread = count * (count * count - 1) / 3;
    const double squares = count * x * x + spread;
    sum.area += count;
    sum.x += count * x;
    sum.y += count * y;
    sum.xx += squares;
    sum.xy += count * x * y;
    sum.yy += count * y * y;
    sum.xxx += x * (squares + 2 * spread);
    sum.xxy += squares * y;
    sum.xyy += count * x * y * y;
    sum.yyy += count * y * y * y;
  }
  const double n = sum.area;
  const auto second = [n](double ab, double a, double b) { return (n * ab - a * b) / (4 * n * n); };
  const auto third = [n](double aab, double aa, double ab, double a, double b) {
    return (n * n * aab - n * (aa * b + 2 * ab * a) + 2 * a * a * b) / (8 * n * n * n);
  };
  return {.area = n,
          .x = (middle_x + sum.x / n) / 2,
          .y = (middle_y + sum.y / n) / 2,
          .xx = second(sum.xx, sum.x, sum.x),
          .xy = second(sum.xy, sum.x, sum.y),
          .yy = second(sum.yy, sum.y, sum.y),
          .xxx = third(sum.xxx, sum.xx, sum.xx, sum.x, sum.x),
          .xxy = third(sum.xxy, sum.xx, sum.xy, sum.x, sum.y),
          .xyy = third(sum.xyy, sum.yy, sum.xy, sum.y, sum.x),
          .yyy = third(sum.yyy, sum.yy, sum.yy, sum.y, sum.y)};
}

Ellipse ellipse_of(const Moments& moments) {
  const double mean = (moments.xx + moments.yy) / 2 + pixel_variance;
  const double half_gap = (moments.xx - moments.yy) / 2;
  const double offset = std::sqrt(half_gap * half_gap + moments.xy * moments.xy);
  // Subtracting from zero flips y without making a negative zero, which would give -90 degrees.
  const double radians = std::atan2(0 - moments.xy, half_gap) / 2;
  return {.major_axis = 4 * std::sqrt(mean + offset),
          .minor_axis = 4 * std::sqrt(std::max(mean - offset, pixel_variance)),
          .eccentricity = std::sqrt(2 * offset / (mean + offset)),
          .degrees = radians * 180 / std::numbers::pi};
}

double share_outside_ellipse(Component pore, const Moments& moments) {
  const double xx = moments.xx + pixel_variance;
  const double yy = moments.yy + pixel_variance;
  const double determinant = xx * yy - moments.xy * moments.xy;
  const double squared_radius = moments.area / (std::numbers::pi * std::sqrt(determinant));
  double inside = 0;
  for (const Run& run : pore) {
    const double y = run.y - moments.y;
    const double squared_half_chord = (squared_radius - y * y / yy) * determinant / yy;
    if (squared_half_chord < 0) continue;
    const double middle = moments.x + y * moments.xy / yy;
    const double half_chord = std::sqrt(squared_half_chord);
    inside += std::max(0.0, std::min<double>(run.end, std::floor(middle + half_chord) + 1) -
                                std::max<double>(run.begin, std::ceil(middle - half_chord)));
  }
  return (moments.area - inside) / moments.area;
}

}  // namespace lithify
