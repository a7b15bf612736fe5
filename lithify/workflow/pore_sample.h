#pragma once

#include <cstdint>

#include "lithify/core/monitor.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/segmentation.h"
#include "lithify/workflow/sample.h"

namespace lithify {

/// A sample and its pores, both read slab by slab.
struct PoreSample {
  OpenSample sample;
  PoreValues values;
  ImageSource pores;  ///< Gives a Mask, which means nothing outside the sample.
};

PoreSample with_pores(const OpenSample& sample, const PoreValues& values);

/// Throws InputError for an image of labels without a rule, even if only two are inside the sample.
void check_labels_have_rule(const OpenSample& sample, const PoreRule& rule);

/// Applies the rule to the whole sample, as choose_pore_values does.
PoreSample find_pores_of(const OpenSample& sample, const PoreRule& rule = {},
                         const Monitor& monitor = {});

/// About how many voxels are pore, from a few spread slices, so that a hopeless job can be
/// refused before the sample is read. Reads all of it only if those slices do not settle the rule.
double estimate_pore_count(const OpenSample& sample, const PoreRule& rule = {},
                           const Monitor& monitor = {});

/// All the pores at one bit a voxel. Throws InputError at once if they do not fit in memory.
PackedMask pack_pores(const PoreSample& sample, const Monitor& monitor = {});

}  // namespace lithify
