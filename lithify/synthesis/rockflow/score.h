#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/device.h"
#include "lithify/synthesis/model.h"
#include "lithify/synthesis/training_images.h"

namespace lithify::rockflow {

struct Score {
  double bits_per_dimension = 0;
  std::optional<std::string> pore_rule{};  ///< For two-valued images.
};

/// The model's negative log-likelihood of the images, prepared as its own were and covered with
/// patches. Throws InputError if they are of another kind, or cannot be brought to its pixel size.
Score score(const Model& model, TrainingImages images, Device device, std::uint64_t seed,
            const Monitor& monitor = {});

}  // namespace lithify::rockflow
