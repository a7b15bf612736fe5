#pragma once

#include <functional>

#include "lithify/core/random.h"
#include "lithify/workflow/generate.h"

namespace lithify {

/// What differs between the engines when they generate. It tells the layout before any slow work.
struct VolumeMaker {
  using Receiver = std::function<void(const Image& next_slices, double progress)>;
  /// Hands over one volume a few slices at a time, and returns how many voxels were undefined.
  using Make = std::function<std::int64_t(RandomKey, const Receiver&)>;

  ImageLayout layout;
  std::function<Hardware()> choose_hardware;
  std::function<Make(const Hardware&)> start;
  std::optional<rockflow::Sampling> sampling{};
  std::optional<std::int64_t> through_z{};
};

/// The arguments must outlive the result. Throws InputError for options of the other engine.
VolumeMaker volume_maker(const Model& model, const GenerateOptions& options,
                         const Monitor& monitor);

}  // namespace lithify
