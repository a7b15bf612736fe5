#include "lithify/workflow/sample_preview.h"

#include <algorithm>
#include <vector>

#include "lithify/image/stacking.h"
#include "lithify/pores/pore_space.h"
#include "lithify/report/sample_picture.h"

namespace lithify {
namespace {

std::optional<Mask> pores_of(const Image& slice, const SampleMask& inside,
                             const std::optional<PoreValues>& pores) {
  if (pores) return mark_pores(slice, *pores);
  if (slice.channels() != 3 || inside.count() == 0) return std::nullopt;
  try {
    return find_pore_space(slice, {}, inside).pores;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Image preview_sample(const OpenImage& file, const OpenSample& sample, const SampleOptions& options,
                     const std::optional<PoreValues>& pores) {
  const Shape shape = sample.source.shape();
  const SampleMask inside = sample.inside.value_or(SampleMask(shape));
  std::vector<SampleView> views;
  for (const std::int64_t z : spread_evenly(shape.z, 3)) {
    const std::int64_t stored = sample.stored_slice(z);
    const SampleOptions whole{
        .region = {.z = Range{stored, stored + 1}}, .mask = NoMask(), .channel = options.channel};
    const Image slice = sample.source.read({z, z + 1});
    const SampleMask part = inside.slices({z, z + 1});
    views.push_back({.frame = prepare_sample(file, whole).source.read_all(),
                     .top = sample.y.begin,
                     .left = sample.x.begin,
                     .inside = part,
                     .pores = pores_of(slice, part, pores)});
  }
  return draw_sample(views);
}

}  // namespace lithify
