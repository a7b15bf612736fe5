#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/device.h"
#include "lithify/synthesis/model.h"
#include "lithify/synthesis/training_set.h"

namespace lithify::rockflow {

struct TrainingOptions {
  Preset preset = Preset::compact;
  /// At most one of the two. Otherwise 10,000 steps for the paper's model, and for the compact one
  /// as many as two CPU cores do in a few minutes.
  std::optional<std::int64_t> steps{};
  std::optional<double> minutes{};
  std::optional<std::int64_t> downsample{};  ///< Otherwise only where the features are too large.
  std::uint64_t seed = 0;
  Hardware hardware{};

  // Each of these replaces the preset's.
  std::optional<std::int64_t> levels{}, depth{}, hidden{}, patch{}, batch{};
  std::optional<double> rate{};

  /// Called as training goes, with patches of the training fields and as many from the model.
  std::function<void(const Image& real, const Image& generated)> on_samples{};
};

struct Trained {
  Model model;
  Hardware hardware;
  double step_seconds = 0;  ///< The median.
  std::int64_t recoveries = 0;
};

/// Fits a Glow to random patches by exact likelihood, and calibrates its sampling.
Trained train(const TrainingImages& images, const TrainingOptions& options = {},
              const Monitor& monitor = {});

}  // namespace lithify::rockflow
