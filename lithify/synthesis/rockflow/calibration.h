#pragma once

#include <cstdint>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/model.h"

namespace lithify::rockflow {

/// Fills in model.calibration by decoding about `voxels`: the deviations that make slices as rough
/// as the training images, the lengths that make z vary like y and x, the mixing of channels, and
/// the tones. Notes where the result falls short.
void calibrate(const Flow& flow, Model& model, std::int64_t voxels, const Monitor& monitor = {});

/// The model's stored tone for this sampling or, failing that, a newly fitted one.
std::vector<ToneCurve> tone_for(const Flow& flow, const Model& model, Sampling sampling,
                                const Monitor& monitor = {});

}  // namespace lithify::rockflow
