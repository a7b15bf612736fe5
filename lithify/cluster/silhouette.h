#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/core/monitor.h"

namespace lithify {

struct SilhouetteOptions {
  std::int64_t exact_limit = 25'000;  ///< With more distinct points than this, rows are sampled.
  std::int64_t sample_rows = 10'000;  ///< Each is still compared with every point.
  std::uint64_t seed = 0;
};

struct Silhouettes {
  /// Rousseeuw's mean silhouette of each partition, as in scikit-learn. A row alone in its group
  /// counts 0. Empty for a partition with a single group.
  std::vector<std::optional<double>> scores;
  std::optional<std::int64_t> sampled_rows{};  ///< Empty if the scores are exact.
};

/// Scores any number of partitions for the price of one.
Silhouettes silhouettes(const Points& points, std::span<const Labels> partitions,
                        const SilhouetteOptions& options = {}, const Monitor& monitor = {});

}  // namespace lithify
