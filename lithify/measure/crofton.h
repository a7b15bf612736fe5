#pragma once

#include <array>

namespace lithify {

using Vector3 = std::array<double, 3>;

double length(const Vector3& vector);

/// The weight of a lattice direction in Crofton's formulas: the share of the sphere that is nearer
/// to it or to its opposite than to any other of the 13 directions of a 2 x 2 x 2 cell.
/// `step` has components of -1, 0 or 1, and `edges` scales each axis.
double crofton_weight(const Vector3& step, const Vector3& edges);

}  // namespace lithify
