#include "lithify/image/circle.h"

#include <algorithm>
#include <numeric>

#include "lithify/core/random.h"

namespace lithify {
namespace {

Circle across(Point a, Point b) {
  return {{std::midpoint(a.y, b.y), std::midpoint(a.x, b.x)}, std::hypot(a.y - b.y, a.x - b.x) / 2};
}

/// Empty if they lie on a line.
std::optional<Circle> through(Point a, Point b, Point c) {
  const Point u{b.y - a.y, b.x - a.x};
  const Point v{c.y - a.y, c.x - a.x};
  const double cross = 2 * (u.x * v.y - u.y * v.x);
  if (cross == 0) return std::nullopt;
  const double uu = u.y * u.y + u.x * u.x;
  const double vv = v.y * v.y + v.x * v.x;
  const Point offset{(u.x * vv - v.x * uu) / cross, (v.y * uu - u.y * vv) / cross};
  return Circle{{a.y + offset.y, a.x + offset.x}, std::hypot(offset.y, offset.x)};
}

}  // namespace

Circle enclosing_circle(std::vector<Point> points) {
  // A random order makes the time linear.
  for (std::int64_t i = 1; i < std::ssize(points); ++i)
    std::swap(points[i], points[RandomKey(i).below(i + 1)]);
  Circle circle{points.front()};
  const auto is_held = [&](std::size_t i) { return circle.beyond(points[i]) < 1e-7; };
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (is_held(i)) continue;
    circle = {points[i]};
    for (std::size_t j = 0; j < i; ++j) {
      if (is_held(j)) continue;
      circle = across(points[i], points[j]);
      for (std::size_t k = 0; k < j; ++k) {
        if (!is_held(k)) circle = through(points[i], points[j], points[k]).value_or(circle);
      }
    }
  }
  return circle;
}

std::optional<Circle> likeliest_circle(std::span<const Point> points, double roughness) {
  constexpr std::int64_t trials = 100;
  if (points.size() < 3) return std::nullopt;
  // The tolerance comes from the points' extent, or the largest circles would win.
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  const double tolerance = std::max(1.5, roughness * (bottom.y - top.y) / 2);
  std::optional<Circle> best;
  double best_score = 0;
  for (std::int64_t trial = 0; trial < trials; ++trial) {
    const auto pick = [&](int i) { return points[RandomKey(trial)[i].below(std::ssize(points))]; };
    const std::optional<Circle> circle = through(pick(0), pick(1), pick(2));
    if (!circle) continue;
    double score = 0;
    for (const Point point : points) {
      const double miss = circle->beyond(point) / tolerance;
      score += miss > 1 ? -1 : std::max(0.0, 1 - miss * miss);
    }
    if (score <= best_score) continue;
    best = circle;
    best_score = score;
  }
  return best;
}

}  // namespace lithify
