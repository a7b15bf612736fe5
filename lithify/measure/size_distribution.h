#pragma once

#include <vector>

namespace lithify {

/// How the pore space divides among radii.
struct SizeDistribution {
  std::vector<double> radius{};  ///< Those that occur, ascending. Empty without pores.
  std::vector<double> share{};   ///< Of the pore volume, at each radius.

  /// The share of the pore volume at this radius or a larger one.
  double share_from(double least_radius) const;

  /// The radius below which `fraction` of the listed volume lies. It interpolates between the
  /// middles of the shares, and so varies smoothly with them. NaN if the lists are empty.
  double quantile(double fraction) const;

  /// Weighted by volume. NaN likewise.
  double mean() const;
};

}  // namespace lithify
