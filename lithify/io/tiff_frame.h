#pragma once

#include "lithify/core/image.h"
#include "lithify/io/palette.h"
#include "lithify/io/volume_frame.h"

namespace lithify {

/// Of an uncompressed TIFF in ImageJ's layout, or a BigTIFF if it exceeds 4 GB. Its planes lie back
/// to back, each of one channel, with the channel varying faster than the slice. A palette needs
/// one channel of uint8.
VolumeFrame tiff_frame(const ImageLayout& layout, const Palette& palette);

}  // namespace lithify
