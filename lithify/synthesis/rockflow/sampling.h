#pragma once

#include <cstdint>
#include <optional>

#include "lithify/synthesis/model.h"

namespace lithify::rockflow {

/// Changes to a preset's sampling.
struct SamplingOptions {
  std::optional<Preset> preset{};  ///< Otherwise the one that the model was trained with.
  std::optional<Interpolation> interpolation{};
  /// Implies anchors. Otherwise the pore chord length or, without pores, the correlation length.
  std::optional<std::int64_t> anchor_spacing{};
  std::optional<double> temperature{};
  std::optional<double> median_radius{};
  std::optional<Tone> tone{};

  bool operator==(const SamplingOptions&) const = default;
};

/// The compact preset is the smooth process with no filter, matched to the training
/// images' porosity or histogram. The paper's is anchors, a median of radius 1 and Otsu's
/// threshold. Throws InputError for options that are out of range or do not suit the model.
Sampling choose_sampling(const Model& model, const SamplingOptions& options = {});

}  // namespace lithify::rockflow
