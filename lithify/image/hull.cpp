#include "lithify/image/hull.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lithify {

std::vector<Line> hull_lines(std::vector<Point> points) {
  const auto turns_in = [](Point a, Point b, Point c) {
    return (b.y - a.y) * (c.x - a.x) > (b.x - a.x) * (c.y - a.y);
  };
  std::ranges::sort(points, {}, [](Point point) { return std::pair(point.y, point.x); });
  std::vector<Line> lines;
  for (int half = 0; half < 2; ++half) {
    std::vector<Point> chain;
    for (const Point point : points) {
      while (chain.size() >= 2 && !turns_in(chain.end()[-2], chain.back(), point)) chain.pop_back();
      chain.push_back(point);
    }
    for (std::size_t i = 1; i < chain.size(); ++i) {
      const Point step{chain[i].y - chain[i - 1].y, chain[i].x - chain[i - 1].x};
      const double length = std::hypot(step.y, step.x);
      if (length > 0) lines.push_back({chain[i], {step.x / length, -step.y / length}});
    }
    std::ranges::reverse(points);
  }
  return lines;
}

}  // namespace lithify
