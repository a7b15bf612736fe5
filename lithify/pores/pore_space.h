#pragma once

#include <cstdint>
#include <optional>

#include "lithify/core/image.h"
#include "lithify/image/sample_mask.h"
#include "lithify/image/segmentation.h"

namespace lithify {

struct PoreSpaceOptions {
  PoreRule rule{};
  std::optional<std::int64_t> classes{};  ///< Pores are the first class of a multi-level Otsu.
  bool shale = false;  ///< The dark phase is mostly organic matter, and pores are darker still.
  std::optional<std::int64_t> smoothing{};  ///< Passes of smooth(). Empty: as the noise demands.
};

/// Throws InputError for options that are out of range or contradict each other.
void check_options(const PoreSpaceOptions& options);

/// Finds the pores of one or more sections as segment() does, with two additions. A gray image is
/// first smoothed, no more than it takes to keep noise from crossing the threshold. In a colour
/// image the pores are blue epoxy, unless the rule names a shade. With `inside`, all of this is
/// decided within the sample, and no pore lies outside it.
///
/// Throws InputError if nothing stands out from the noise, or if a colour image has no blue.
Segmentation find_pore_space(const Image& image, const PoreSpaceOptions& options = {},
                             const std::optional<SampleMask>& inside = {});

}  // namespace lithify
