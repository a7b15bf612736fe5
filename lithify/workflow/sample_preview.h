#pragma once

#include "lithify/image/segmentation.h"
#include "lithify/workflow/sample.h"

namespace lithify {

/// Up to three slices of a file, with what `sample` leaves out of them and with their pores.
/// Without `pores`, a colour image shows its blue epoxy.
Image preview_sample(const OpenImage& file, const OpenSample& sample, const SampleOptions& options,
                     const std::optional<PoreValues>& pores);

}  // namespace lithify
