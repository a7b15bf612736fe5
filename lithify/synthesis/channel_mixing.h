#pragma once

#include <vector>

#include "lithify/core/image.h"
#include "lithify/synthesis/statistics.h"

namespace lithify {

/// Replaces each voxel of a float32 image by a row-major square matrix times its channels.
void mix_channels(Image& fields, const std::vector<double>& mixing);

/// The matrix, near the identity, after which matching each channel's histogram gives the images'
/// correlations between channels. Without it they suffer when a model has too much of one mineral.
std::vector<double> fit_mixing(const Image& fields, const ImageStatistics& images);

}  // namespace lithify
