#pragma once

#include <string>

#include "lithify/core/image.h"

namespace lithify {

/// What surrounds the planes of an uncompressed TIFF in ImageJ's layout. The planes lie back to
/// back, little-endian, each of one channel, with the channel varying faster than the slice.
struct ImagejFrame {
  std::string header;
  std::string trailer;
};

/// Throws InputError if one plane alone exceeds 4 GB.
void check_imagej_layout(const ImageLayout& layout);

/// The layout must pass that check.
ImagejFrame imagej_frame(const ImageLayout& layout);

}  // namespace lithify
