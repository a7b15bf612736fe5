#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace lithify {

/// The `classes` - 1 ascending thresholds that give the greatest variance between classes, over
/// 256 bins. A class is the values at or below its threshold. `values` must be finite and not
/// empty.
std::vector<double> multi_otsu_thresholds(std::span<const double> values, std::int64_t classes);

}  // namespace lithify
