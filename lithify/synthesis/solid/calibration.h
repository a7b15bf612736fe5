#pragma once

// Levels and tones are set once, on many sections. Volumes are never forced to the same porosity.

#include "lithify/synthesis/solid/sections.h"
#include "lithify/synthesis/statistics.h"

namespace lithify::solid {

/// The phase network's fields over many sections.
FieldSample sample_fields(const Recipe& recipe, const Perceptron& network, std::int64_t sections,
                          const Monitor& monitor = {});

/// Sets the levels that give each phase its share, and the width of an edge.
void calibrate_levels(Recipe& recipe, const Perceptron& network, std::int64_t sections,
                      const Monitor& monitor = {});

/// Sets the tones that give each phase its real histograms.
void calibrate_tones(Recipe& recipe, const Painter& painter,
                     const std::vector<std::vector<ChannelStatistics>>& values_by_phase,
                     std::int64_t sections, const Monitor& monitor = {});

}  // namespace lithify::solid
