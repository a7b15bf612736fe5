#include "lithify/measure/size_distribution.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace lithify {

double SizeDistribution::share_from(double least_radius) const {
  const auto first = std::ranges::lower_bound(radius, least_radius) - radius.begin();
  return std::min(std::accumulate(share.begin() + first, share.end(), 0.0), 1.0);
}

double SizeDistribution::quantile(double fraction) const {
  if (radius.empty()) return std::numeric_limits<double>::quiet_NaN();
  double beyond_middle = fraction * share_from(0) - share[0] / 2;
  if (beyond_middle <= 0) return radius.front();
  for (std::size_t i = 1; i < radius.size(); ++i) {
    const double to_next = (share[i - 1] + share[i]) / 2;
    if (beyond_middle < to_next)
      return std::lerp(radius[i - 1], radius[i], beyond_middle / to_next);
    beyond_middle -= to_next;
  }
  return radius.back();
}

double SizeDistribution::mean() const {
  if (radius.empty()) return std::numeric_limits<double>::quiet_NaN();
  return std::inner_product(radius.begin(), radius.end(), share.begin(), 0.0) / share_from(0);
}

}  // namespace lithify
