#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/model.h"

namespace lithify::rockflow {

/// The size, values and voxel size of the volumes that a model gives. They are those of its
/// training images, except that a segmented gray model gives 0 for dark and 255 for bright.
ImageLayout volume_layout(const Model& model, const Sampling& sampling, const Shape& shape);

/// A model loaded onto a device, ready to give volumes.
class Generator {
 public:
  using Receiver = std::function<void(const Image& next_slices, double progress)>;

  /// `model` must outlive this. Calibrates the tone if the model stores none for this sampling.
  Generator(const Model& model, const Sampling& sampling, const Hardware& hardware,
            const Monitor& monitor = {});

  /// Hands a volume to `receive` a few slices at a time. Returns the number of undefined voxels
  /// that were replaced by mid-gray.
  std::int64_t generate(const Shape& shape, RandomKey key, const Receiver& receive) const;

 private:
  const Model* model_;
  Sampling sampling_;
  std::unique_ptr<Flow> flow_;
  std::vector<ToneCurve> curves_;
};

}  // namespace lithify::rockflow
