// The weight is the area of a Voronoi cell on the sphere. A wide cone round the direction is cut
// by the plane halfway to each other direction, and the solid angle of what remains is summed.

#include "lithify/measure/crofton.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace lithify {
namespace {

using Cone = std::vector<Vector3>;  // Unit vectors along its edges, in order.

double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The unit vector along s a + t b.
Vector3 blend(double s, const Vector3& a, double t, const Vector3& b) {
  const Vector3 sum{s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]};
  const double size = length(sum);
  return {sum[0] / size, sum[1] / size, sum[2] / size};
}

Vector3 unit(const Vector3& vector) { return blend(1, vector, 0, vector); }

/// The part of the cone on the side of a plane to which `normal` points.
Cone clip(const Cone& cone, const Vector3& normal) {
  Cone kept;
  for (std::size_t i = 0; i < cone.size(); ++i) {
    const Vector3& next = cone[(i + 1) % cone.size()];
    const double here = dot(cone[i], normal);
    const double there = dot(next, normal);
    if (here >= 0) kept.push_back(cone[i]);
    if (here * there < 0) kept.push_back(blend(std::abs(there), cone[i], std::abs(here), next));
  }
  return kept;
}

/// Van Oosterom and Strackee (1983), for three unit vectors.
double solid_angle(const Vector3& a, const Vector3& b, const Vector3& c) {
  return 2 * std::atan2(std::abs(dot(a, cross(b, c))), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

}  // namespace

double length(const Vector3& vector) { return std::sqrt(dot(vector, vector)); }

double crofton_weight(const Vector3& step, const Vector3& edges) {
  const auto direction = [&](const Vector3& lattice) {
    return unit({lattice[0] * edges[0], lattice[1] * edges[1], lattice[2] * edges[2]});
  };
  const Vector3 centre = direction(step);
  const Vector3 u =
      unit(cross(centre, std::abs(centre[0]) < 0.5 ? Vector3{1, 0, 0} : Vector3{0, 1, 0}));
  const Vector3 v = cross(centre, u);
  // Every point is within 55 degrees of an axis, so this holds the whole cell.
  Cone cone{blend(1, centre, 4, u), blend(1, centre, 4, v), blend(1, centre, -4, u),
            blend(1, centre, -4, v)};
  for (const double z : {-1, 0, 1}) {
    for (const double y : {-1, 0, 1}) {
      for (const double x : {-1, 0, 1}) {
        const Vector3 other{z, y, x};
        if (other != step && other != Vector3{})
          cone = clip(cone, blend(1, centre, -1, direction(other)));
      }
    }
  }
  double angle = 0;
  for (std::size_t i = 0; i < cone.size(); ++i) {
    angle += solid_angle(centre, cone[i], cone[(i + 1) % cone.size()]);
  }
  return angle / (2 * std::numbers::pi);
}

}  // namespace lithify
