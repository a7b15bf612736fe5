#pragma once

#include "lithify/image/components.h"

namespace lithify {

/// Moments of a pore's pixel centres. Those of second and third order are means about the
/// centroid: `xxy` is the mean of (x - centroid)² (y - centroid).
struct Moments {
  double area = 0;
  double x = 0, y = 0;
  double xx = 0, xy = 0, yy = 0;
  double xxx = 0, xxy = 0, xyy = 0, yyy = 0;
};

Moments moments_of(Component pore);

/// The ellipse with the second moments of a pore whose pixels are unit squares.
struct Ellipse {
  double major_axis = 0;  ///< Whole lengths.
  double minor_axis = 0;
  double eccentricity = 0;
  double degrees = 0;  ///< Of the major axis, anticlockwise on screen from +x, in (-90, 90].
};

Ellipse ellipse_of(const Moments& moments);

/// The share of pixels whose centres lie outside that ellipse, once scaled to the pore's area.
double share_outside_ellipse(Component pore, const Moments& moments);

}  // namespace lithify
