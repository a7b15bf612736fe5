#pragma once

#include "lithify/cluster/points.h"
#include "lithify/cluster/strips.h"

namespace lithify {

struct Refined {
  Points centres;
  Labels labels;
  double scatter = 0;  ///< The sum of squared distances to the centres, which Ward also minimises.
};

/// Moves points between groups, to the nearest centre, until they settle (Lloyd, 1982).
class Refiner {
 public:
  /// `points` must outlive it.
  explicit Refiner(const Points& points) : points_(&points), strips_(points) {}

  /// The groups of the nearest centres, before any centre moves.
  Refined assign(const Points& centres) const;

  /// There must be no more centres than points. No group ends empty.
  Refined settle(const Points& centres) const;

 private:
  const Points* points_;
  PointStrips strips_;
};

}  // namespace lithify
