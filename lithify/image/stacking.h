#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lithify/core/image_source.h"

namespace lithify {

/// The slices of all the images, which have the same width, height, channels and type.
Image stack_slices(std::span<const Image> images);

/// The middles of `count` equal parts of an axis, or all of its places if it is shorter.
std::vector<std::int64_t> spread_evenly(std::int64_t length, std::int64_t count);

/// Those slices, as a stack.
Image pick_slices(const ImageSource& source, std::span<const std::int64_t> numbers);

/// The same image with pixels of its own, since a plain copy shares them.
Image copy_of(const Image& image);

/// The pixels of all the images in one row, for statistics that ignore position. The images have
/// the same channels and type.
Image pool_pixels(std::span<const Image> images);

/// The channels of all the images, which have the same shape. Mixed types become float32.
Image stack_channels(std::span<const Image> images);

}  // namespace lithify
