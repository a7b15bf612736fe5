#include "lithify/workflow/pore_sample.h"

#include <algorithm>
#include <vector>

#include "lithify/core/memory.h"
#include "lithify/image/stacking.h"

namespace lithify {
namespace {

Image spread_slices(const ImageSource& source) {
  // Large slices are each a fair sample of the rock, and slow to read.
  const std::int64_t count =
      std::clamp<std::int64_t>((1 << 25) / source.shape().slice_size(), 3, 16);
  return pick_slices(source, spread_evenly(source.shape().z, count));
}

}  // namespace

PoreSample with_pores(const OpenSample& sample, const PoreValues& values) {
  return {sample, values,
          sample.source.map([values](const Image& slab) { return mark_pores(slab, values); })};
}

void check_labels_have_rule(const OpenSample& sample, const PoreRule& rule) {
  if (!sample.inside || rule.pore || rule.threshold || sample.source.channels() > 1) return;
  const Image slices = pick_slices(sample.source, spread_evenly(sample.source.shape().z, 3));
  if (count_values(slices, most_labels).size() > 2) choose_pore_values(sample.source);
}

PoreSample find_pores_of(const OpenSample& sample, const PoreRule& rule, const Monitor& monitor) {
  check_labels_have_rule(sample, rule);
  return with_pores(sample, choose_pore_values(sample.values(), rule, monitor));
}

double estimate_pore_count(const OpenSample& sample, const PoreRule& rule, const Monitor& monitor) {
  const Image slices = spread_slices(sample.source);
  PoreValues values;
  try {
    values = choose_pore_values(slices, rule);
  } catch (const InputError&) {
    // These slices may be blank, say, where the sample is not.
    values = choose_pore_values(sample.values(), rule, monitor);
  }
  const double pores = PackedMask(mark_pores(slices, values)).pore_count();
  return pores * sample.source.shape().z / slices.shape().z;
}

PackedMask pack_pores(const PoreSample& sample, const Monitor& monitor) {
  const Shape shape = sample.pores.shape();
  check_memory(std::format("holding the pores of {}", to_string(shape)),
               PackedMask::bytes_for(shape) + sample.pores.working_bytes(), "Try --region");
  return {sample.pores, monitor};
}

}  // namespace lithify
