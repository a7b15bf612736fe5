#pragma once

#include <cstdint>
#include <functional>

#include "lithify/core/image_source.h"

namespace lithify {

struct Cleaned {
  Image image;               ///< The original itself if nothing had to change.
  std::int64_t changed = 0;  ///< Values.
};

/// Pulls in hot pixels and the like, which would outweigh the rock in any variance: values that lie
/// 20 times its width outside the range that holds 99.8% of their channel. They go to its nearer
/// end.
/// Dark ones that form patches are scarce pores in a clean solid, and stay.
Cleaned clamp_outliers(const Image& image);

/// What clamp_outliers does to each slab of an image, decided on all of it. Empty if nothing.
std::function<Cleaned(const Image&)> outlier_clamp(const ImageSource& source,
                                                   const Monitor& monitor = {});

/// Removes salt-and-pepper noise from a gray image of one channel: if at least one pixel in 2,000
/// has the least or greatest value and is far from all its neighbours, every pixel with one of
/// those values takes the median of its neighbours in the slice.
Cleaned remove_impulses(const Image& image);

/// In a single-channel image of labels, gives those that cover under 0.05% the nearest other value.
Cleaned merge_stray_labels(const Image& image);

}  // namespace lithify
