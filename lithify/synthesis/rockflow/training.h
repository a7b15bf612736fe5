#pragma once

#include <cstdint>
#include <optional>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/training.h"
#include "lithify/synthesis/training_set.h"

namespace lithify::rockflow {

struct TrainingOptions {
  std::optional<Preset> preset{};  ///< Otherwise the compact one.

  // Each of these replaces the preset's.
  std::optional<std::int64_t> levels{}, depth{}, hidden{}, patch{}, batch{};
  std::optional<double> rate{};

  bool operator==(const TrainingOptions&) const = default;
};

/// Fits a Glow to random patches by exact likelihood, and calibrates its sampling. The usual steps
/// are 10,000 for the paper's model, and for the compact one what two CPU cores do in a few
/// minutes.
Trained train(const TrainingImages& images, const TrainingPlan& plan = {},
              const TrainingOptions& options = {}, const Monitor& monitor = {});

}  // namespace lithify::rockflow
