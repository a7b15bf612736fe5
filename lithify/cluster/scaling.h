#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lithify/cluster/points.h"

namespace lithify {

/// How one attribute enters the distance between pores: `weight * z_score(value)`.
struct AttributeScale {
  std::string name;
  std::optional<double> log_offset{};  ///< If set, log(value + offset) is what is z-scored.
  double mean = 0;
  double deviation = 1;
  double weight = 1;  ///< 0 for an attribute that does not vary.

  double z_score(double value) const;
  double value_at(double z_score) const;
};

using Scaling = std::vector<AttributeScale>;

/// Plain z-scores, as in the paper.
Scaling fit_z_scores(const Points& raw, const Texts& names);

/// Z-scores after two changes that make the types of real rock repeatable. Attributes with a long
/// upper tail are taken as logarithms, so that a few giants do not decide the groups. Those that
/// measure size, which all say much the same, together weigh no more than two others.
Scaling fit_balanced_scaling(const Points& raw, const Texts& names);

Points apply_scaling(const Scaling& scaling, Points raw);

}  // namespace lithify
