#pragma once

#include "lithify/synthesis/solid/recipe.h"
#include "lithify/synthesis/training_set.h"

namespace lithify::solid {

/// A recipe with only its phases: the labels, the pores, solid and any bright mineral of gray
/// images, or clusters of the pixels of several channels. Levels and tones are not yet set.
Recipe find_phases(const TrainingSet& set);

/// Each pixel's phase, as uint8.
Image classify(const Image& image, const Recipe& recipe, const ImageStatistics& statistics);

/// For each phase, the histogram of each channel among its pixels.
std::vector<std::vector<ChannelStatistics>> values_by_phase(const TrainingSet& set,
                                                            const Recipe& recipe);

}  // namespace lithify::solid
