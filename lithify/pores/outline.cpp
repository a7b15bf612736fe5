// The hull comes from the ends of the rows by Andrew's monotone chain. The narrowest width and the
// least rectangle each lie along one of its edges. The boundary is walked along the pixels' edges
// in the same direction as the hull, so that it meets the hull's vertices in order.

#include "lithify/pores/outline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace lithify {

OutlineMeasures OutlineTracer::measure(const PoreRaster& raster, const Moments& moments) {
  OutlineMeasures measures;
  find_hull(raster.pore());
  measure_hull(measures);
  trace(raster, moments, measures);
  return measures;
}

void OutlineTracer::find_hull(Component pore) {
  hull_.clear();
  std::size_t fixed = 1;
  const auto add = [&](double x, double y) {
    const Corner corner{x, y};
    while (hull_.size() > fixed &&
           (hull_.back() - hull_[hull_.size() - 2]).cross(corner - hull_.back()) <= 0) {
      hull_.pop_back();
    }
    hull_.push_back(corner);
  };
  // Between two rows only the corner that reaches further can be on the hull.
  add(pore.front().begin, pore.front().y);
  std::int32_t reach = 0;
  for (std::size_t i = 0; i < pore.size(); ++i) {
    if (i + 1 < pore.size() && pore[i + 1].y == pore[i].y) continue;
    add(std::max(reach, pore[i].end), pore[i].y);
    reach = pore[i].end;
  }
  add(reach, pore.back().y + 1);
  fixed = hull_.size();
  for (std::size_t i = pore.size(); i-- > 0;) {
    if (i > 0 && pore[i - 1].y == pore[i].y) continue;
    add(std::min(reach, pore[i].begin), pore[i].y + 1);
    reach = pore[i].begin;
  }
  add(reach, pore.front().y);
}

void OutlineTracer::measure_hull(OutlineMeasures& measures) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double longest = 0;
  std::pair rectangle(infinity, infinity);  // Of two equal in area, the squarer one wins.
  measures.feret_min = infinity;
  for (std::size_t i = 0; i + 1 < hull_.size(); ++i) {
    const Corner edge = hull_[i + 1] - hull_[i];
    double across = 0;
    double ahead = 0;
    double behind = 0;
    for (const Corner& vertex : hull_) {
      const Corner offset = vertex - hull_[i];
      across = std::max(across, edge.cross(offset));
      ahead = std::max(ahead, edge.dot(offset));
      behind = std::min(behind, edge.dot(offset));
      longest = std::max(longest, offset.dot(offset));
    }
    const double along = ahead - behind;
    const double length = std::sqrt(edge.dot(edge));
    rectangle = std::min(rectangle, {across * along / edge.dot(edge),
                                     std::max(across, along) / std::min(across, along)});
    measures.feret_min = std::min(measures.feret_min, across / length);
    measures.convex_perimeter += length;
    measures.convex_area += (hull_[i] - hull_[0]).cross(edge) / 2;
  }
  measures.feret_max = std::sqrt(longest);
  std::tie(measures.rectangle_area, measures.rectangle_ratio) = rectangle;
}

void OutlineTracer::trace(const PoreRaster& raster, const Moments& moments,
                          OutlineMeasures& measures) const {
  // Headings are right, down, left and up, with the pore on the right-hand side.
  constexpr std::array<Corner, 4> moves{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  const std::int64_t stride = raster.stride();
  const std::array<std::int64_t, 4> steps{1, stride, -1, -stride};
  const std::array<std::int64_t, 4> ahead_left{-stride, 0, -1, -stride - 1};

  const Corner centroid{moments.x + 0.5, moments.y + 0.5};
  const auto radius_of_edge = [&](Corner from, Corner move) {
    const Corner radius = Corner{from.x + move.x / 2, from.y + move.y / 2} - centroid;
    return std::sqrt(radius.dot(radius));
  };
  // Radii are summed as differences from the first, which keeps a small variance accurate.
  const double first = radius_of_edge(hull_[0], moves[0]);
  double count = 0;
  double sum = 0;
  double squares = 0;
  Corner corner = hull_[0];
  std::int64_t cell = raster.index(raster.pore().front().y, raster.pore().front().begin);
  unsigned heading = 0;
  for (std::size_t i = 0; i + 1 < hull_.size(); ++i) {
    const Corner edge = hull_[i + 1] - hull_[i];
    double depth = 0;
    while (corner != hull_[i + 1]) {
      const Corner move = moves[heading];
      const double difference = radius_of_edge(corner, move) - first;
      ++count;
      sum += difference;
      squares += difference * difference;
      measures.filled_area += corner.x * move.y;

      corner = {corner.x + move.x, corner.y + move.y};
      cell += steps[heading];
      depth = std::max(depth, edge.cross(corner - hull_[i]));
      const bool left = raster[cell + ahead_left[heading]] != 0;
      const bool right = raster[cell + ahead_left[(heading + 1) % 4]] != 0;
      heading = (heading + (left ? 3 : static_cast<unsigned>(!right))) % 4;
    }
    measures.concavity = std::max(measures.concavity, depth / std::sqrt(edge.dot(edge)));
  }
  const double mean = sum / count;
  measures.radial_variation =
      std::sqrt(std::max(0.0, squares / count - mean * mean)) / (first + mean);
}

}  // namespace lithify
