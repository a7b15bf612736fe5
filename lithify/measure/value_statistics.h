#pragma once

#include <cstdint>
#include <vector>

#include "lithify/core/axis.h"
#include "lithify/core/image.h"
#include "lithify/core/monitor.h"
#include "lithify/image/stack_kind.h"
#include "lithify/image/values.h"

namespace lithify {

struct PhaseFraction {
  double value = 0;
  double fraction = 0;
};

std::vector<PhaseFraction> phase_fractions(const std::vector<ValueCount>& labels);

/// At most 256 equal bins that cover a channel's values. Whole numbers lie midway between edges.
struct ValueHistogram {
  double first_edge = 0;
  double bin_width = 1;
  std::vector<double> shares{};
};

struct ChannelValues {
  double mean = 0;
  double deviation = 0;
  ValueHistogram histogram{};
  /// By lag in voxels from 0: one minus the variogram over the variance, so 1 at lag 0 and about 0
  /// between unrelated values. Empty along z for sections, and for a constant channel. Of an image
  /// with over 4 million voxels, lines spread over it with about that many are used.
  ByAxis<std::vector<double>> autocorrelation{};
};

struct ValueStatistics {
  /// Ascending by value. Empty unless the image has one channel of at most 16 different values.
  std::vector<PhaseFraction> phases{};
  std::vector<ChannelValues> channels{};
  std::vector<double> channel_correlations{};  ///< As channel_correlations() gives them.
};

/// Describes the values as they are stored, without finding pores. Each autocorrelation ends at
/// `max_lag` or at the longest lag that its axis has. Throws InputError for NaN or infinite values.
ValueStatistics value_statistics(const Image& image, StackKind kind, std::int64_t max_lag = 128,
                                 const Monitor& monitor = {});

/// Pearson's coefficients as a row-major matrix; 0 beside a constant channel.
std::vector<double> channel_correlations(const Image& image);

}  // namespace lithify
