#pragma once

#include <vector>

#include "lithify/pores/moments.h"
#include "lithify/pores/raster.h"

namespace lithify {

/// What a pore's outer boundary and its convex hull show. Lengths are in pixels.
struct OutlineMeasures {
  double filled_area = 0;
  double radial_variation = 0;  ///< Coefficient of variation of the distance to the centroid.
  double convex_area = 0;
  double convex_perimeter = 0;
  double concavity = 0;  ///< The greatest depth of the boundary below the hull edge that spans it.
  double feret_max = 0;
  double feret_min = 0;
  double rectangle_area = 0;  ///< Of the enclosing rectangle of least area.
  double rectangle_ratio = 0;
};

/// Keep one for many pores: it reuses memory.
class OutlineTracer {
 public:
  OutlineMeasures measure(const PoreRaster& raster, const Moments& moments);

 private:
  /// A corner of pixels. Corner (x, y) is the top left one of pixel (x, y).
  struct Corner {
    double x;
    double y;

    Corner operator-(const Corner& other) const { return {x - other.x, y - other.y}; }
    double dot(const Corner& other) const { return x * other.x + y * other.y; }
    double cross(const Corner& other) const { return x * other.y - y * other.x; }
    bool operator==(const Corner&) const = default;
  };

  void find_hull(Component pore);
  void measure_hull(OutlineMeasures& measures) const;
  void trace(const PoreRaster& raster, const Moments& moments, OutlineMeasures& measures) const;

  std::vector<Corner> hull_;  ///< Clockwise on screen, from the first pixel and back to it.
};

}  // namespace lithify
