#pragma once

#include <vector>

#include "lithify/image/circle.h"

namespace lithify {

/// A straight line with an inside and an outside.
struct Line {
  Point through{};
  Point outwards{};  ///< Of length 1.

  /// The distance from the line, which is negative inside it.
  double beyond(Point point) const {
    return (point.y - through.y) * outwards.y + (point.x - through.x) * outwards.x;
  }
};

/// The lines along the edges of the convex hull (Andrew, 1979).
std::vector<Line> hull_lines(std::vector<Point> points);

}  // namespace lithify
