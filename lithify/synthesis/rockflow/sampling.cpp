#include "lithify/synthesis/rockflow/sampling.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/check.h"
#include "lithify/image/median.h"

namespace lithify::rockflow {
namespace {

Sampling sampling_of(Preset preset, const Model& model) {
  const bool two_phases = model.images.is_two_valued();
  if (preset == Preset::paper) {
    return {.interpolation = Interpolation::anchors,
            .median_radius = 1,
            .tone = two_phases ? Tone::otsu : Tone::linear};
  }
  return {.tone = two_phases ? Tone::porosity : Tone::histogram};
}

void check_tone(const Sampling& sampling, const ImageStatistics& images) {
  const bool has_labels = images.channels[0].has_labels() && !images.is_two_valued();
  if (sampling.segments() && (!images.pores || has_labels)) {
    throw InputError("--threshold needs a model of gray or two-valued images, but this one has {}",
                     images.channels.size() > 1 ? "several channels" : "labels");
  }
  if (!sampling.segments() && images.is_two_valued()) {
    throw InputError("a model of two-valued images cannot generate gray volumes");
  }
}

}  // namespace

Sampling choose_sampling(const Model& model, const SamplingOptions& options) {
  Sampling sampling = sampling_of(options.preset.value_or(model.settings.preset), model);
  if (options.anchor_spacing && options.interpolation == Interpolation::smooth) {
    throw InputError("--anchor-spacing is for --interpolation anchors, not smooth");
  }
  if (options.anchor_spacing) sampling.interpolation = Interpolation::anchors;
  sampling.interpolation = options.interpolation.value_or(sampling.interpolation);
  if (sampling.interpolation == Interpolation::anchors) {
    const auto& pores = model.images.pores;
    const double length = pores ? pores->chord_length : model.images.correlation_length;
    sampling.anchor_spacing =
        options.anchor_spacing.value_or(std::lround(std::clamp(length, 1.0, 1000.0)));
  }
  sampling.temperature = options.temperature.value_or(sampling.temperature);
  sampling.median_radius = options.median_radius.value_or(sampling.median_radius);
  sampling.tone = options.tone.value_or(sampling.tone);

  check_range("--anchor-spacing", sampling.anchor_spacing, 1, 1000);
  check_range("--temperature", sampling.temperature, 0.01, 100);
  check_range("--median-radius", sampling.median_radius, 0, largest_median_radius);
  check_tone(sampling, model.images);
  return sampling;
}

}  // namespace lithify::rockflow
