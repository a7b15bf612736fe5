#pragma once

#include <vector>

#include "lithify/core/random.h"
#include "lithify/synthesis/rockflow/settings.h"
#include "lithify/synthesis/training_set.h"

namespace lithify::rockflow {

/// Turns images into fields: the continuous values, with mid-gray at 0, that a flow can learn.
///
/// Gray is standardised, and each value is spread evenly over its step. Two phases become
/// tanh(distance to the boundary / 4 px), negative in the pores, plus a little Gaussian noise; or,
/// as published, 0.25 and 0.75 under a 3 x 3 blur.
class Encoding {
 public:
  /// `statistics` are those of the model's training images.
  Encoding(const ImageStatistics& statistics, Preset preset);

  /// Float32 images, without the noise.
  std::vector<Image> fields(const TrainingSet& set) const;

  Image with_noise(const Image& fields, RandomKey key) const;

  /// From a flow's loss in nats. A softened two-phase field counts as an 8-bit image.
  double bits_per_dimension(double loss) const;

  /// For each gray channel, the curve that undoes the standardising.
  std::vector<ToneCurve> linear_tone() const;

 private:
  enum class Kind { gray, distance, blur };

  Kind kind_ = Kind::gray;
  std::vector<ChannelStatistics> channels_;
  std::vector<double> steps_;  ///< For each channel, in the field's units.
};

}  // namespace lithify::rockflow
