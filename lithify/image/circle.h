#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

namespace lithify {

struct Point {
  double y = 0;
  double x = 0;
};

inline double squared_distance(Point a, Point b) {
  return (a.y - b.y) * (a.y - b.y) + (a.x - b.x) * (a.x - b.x);
}

struct Circle {
  Point centre{};
  double radius = 0;

  /// The distance from the circle, which is negative inside it.
  double beyond(Point point) const { return std::sqrt(squared_distance(point, centre)) - radius; }
  bool holds(Point point) const { return squared_distance(point, centre) <= radius * radius; }

  Circle grown(double by) const { return {centre, radius + by}; }

  /// The point at that angle and that distance beyond the circle.
  Point at(double angle, double distance = 0) const {
    return {centre.y + (radius + distance) * std::sin(angle),
            centre.x + (radius + distance) * std::cos(angle)};
  }
};

/// The smallest circle round the points, of which there is at least one (Welzl, 1991).
Circle enclosing_circle(std::vector<Point> points);

/// The circle that most points lie on, within `roughness` times its radius, and few lie outside.
std::optional<Circle> likeliest_circle(std::span<const Point> points, double roughness);

}  // namespace lithify
