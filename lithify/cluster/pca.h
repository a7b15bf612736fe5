#pragma once

#include <vector>

#include "lithify/cluster/points.h"

namespace lithify {

struct Pca {
  std::vector<double> mean;
  Points axes;  ///< Unit vectors by falling variance. The largest loading of each is positive.
  std::vector<double> variance_shares;
};

/// Principal components of at least one point.
Pca fit_pca(const Points& points);

/// The coordinates of the points along the first `components` axes.
Points project(const Points& points, const Pca& pca, std::int64_t components);

}  // namespace lithify
