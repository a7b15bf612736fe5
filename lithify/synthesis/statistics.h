#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lithify/core/image.h"

namespace lithify {

struct ChannelStatistics {
  std::string name;
  double mean = 0;
  double deviation = 1;
  double noise = 0;  ///< The standard deviation of the part that is white noise.
  double step = 1;   ///< Between the values that the instrument could record.
  /// The values that occur, ascending, or 4096 quantiles if there are more. Of two, the pore's is
  /// first.
  std::vector<double> levels;
  std::vector<double> shares;  ///< Of the pixels, for each level.

  /// Whether it has too few values to be gray; two count.
  bool has_labels() const;
};

struct PoreStatistics {
  std::string rule;
  bool is_dark = true;
  double porosity = 0;
  double chord_length = 0;  ///< Pixels.
};

/// What a model keeps of its training images, after any downsampling.
struct ImageStatistics {
  DataType type = DataType::uint8;
  VoxelSize voxel_size;  ///< Of generated volumes.
  std::int64_t downsample = 1;
  std::int64_t slices = 0;
  std::int64_t pixels = 0;
  std::vector<ChannelStatistics> channels;
  std::vector<double> correlations;     ///< Between the channels, as a row-major matrix.
  std::optional<PoreStatistics> pores;  ///< Empty for several channels, and labels without a rule.
  double correlation_length = 0;        ///< Pixels.
  double roughness = 0;                 ///< The variogram between neighbouring pixels.

  bool is_two_valued() const { return channels.size() == 1 && channels[0].levels.size() == 2; }
  std::vector<double> deviations() const;

  /// "two-valued", or such as "uint8 gray", "uint8 label" or "3-channel uint16".
  std::string kind() const;
};

/// Each channel's, without name and noise, from an image of finite values.
std::vector<ChannelStatistics> channel_statistics(const Image& image);

/// One channel's values in ascending order; from a large image, a few million spread over it.
std::vector<double> sorted_values(const Image& image, std::int64_t channel);

}  // namespace lithify
