#include "lithify/synthesis/rockflow/pilot.h"

#include <algorithm>
#include <cmath>

#include "lithify/image/median.h"
#include "lithify/image/stacking.h"
#include "lithify/image/threshold.h"
#include "lithify/synthesis/rockflow/encoding.h"
#include "lithify/synthesis/rockflow/field_stream.h"

namespace lithify::rockflow {
namespace {

/// Otsu's histogram spans all values, so a few wild ones would leave it no resolution.
float robust_otsu_threshold(Image fields) {
  const std::vector<double> sorted = sorted_values(fields, 0);
  const auto low = static_cast<float>(sorted[sorted.size() / 100]);
  const auto high = static_cast<float>(sorted[sorted.size() - 1 - sorted.size() / 100]);
  for (float& value : fields.values<float>()) value = std::clamp(value, low, high);
  return static_cast<float>(otsu_threshold(fields));
}

}  // namespace

Pilot::Pilot(const Flow& flow, const Model& model, std::int64_t expected_voxels,
             const Monitor& monitor)
    : flow_(&flow), model_(&model), monitor_(&monitor), expected_voxels_(expected_voxels) {}

std::vector<Image> Pilot::volumes(const Sampling& sampling, std::int64_t depth,
                                  std::int64_t voxels) {
  const Settings& settings = model_->settings;
  const auto halo = static_cast<std::int64_t>(sampling.median_radius);
  const std::int64_t run = depth + 2 * halo;
  const std::int64_t stride = settings.architecture.stride();
  const auto widest = static_cast<std::int64_t>(std::sqrt(voxels / (2 * run)));
  const std::int64_t padded = divide_up(std::clamp<std::int64_t>(widest, 48, 208), stride) * stride;
  const std::int64_t side = std::max<std::int64_t>(padded - 2 * settings.margin, 32);
  const std::int64_t runs = std::max<std::int64_t>(voxels / (run * padded * padded), 1);

  FieldStream stream(*flow_, *model_, {{run, side, side}, sampling, RandomKey(0)[-1], runs});
  std::vector<Image> slabs;
  while (!stream.done()) {
    const double done =
        static_cast<double>(decoded_voxels_) + stream.progress() * static_cast<double>(voxels);
    monitor_->report({"Calibrating", std::min(done / static_cast<double>(expected_voxels_), 0.99)});
    slabs.push_back(stream.next());
  }
  decoded_voxels_ += voxels;
  const Image all = stack_slices(slabs);
  std::vector<Image> result(runs);
  for (std::int64_t i = 0; i < runs; ++i) {
    result[i] = all.slices({i * run, (i + 1) * run});
    if (halo > 0)
      result[i] = median_filter(result[i], sampling.median_radius, {halo, halo + depth});
  }
  return result;
}

Image Pilot::fields(const Sampling& sampling, std::int64_t voxels) {
  // Neighbouring slices add little, so runs are as short as covers the way between two anchors.
  return stack_slices(volumes(sampling, sampling.anchor_spacing, voxels));
}

std::vector<ToneCurve> Pilot::fit_tone(const Sampling& sampling, std::int64_t voxels) {
  const ImageStatistics& images = model_->images;
  if (sampling.tone == Tone::linear) return Encoding(images, model_->settings.preset).linear_tone();
  const Image trial = fields(sampling, voxels);
  if (sampling.tone == Tone::histogram) return match_histograms(trial, images);

  const bool two_valued = images.is_two_valued();
  const std::vector<double> levels =
      two_valued ? images.channels[0].levels : std::vector{0.0, 255.0};
  if (sampling.tone == Tone::otsu) return {{{robust_otsu_threshold(trial)}, levels}};
  const PoreStatistics pores = images.pores.value_or(PoreStatistics());
  const double low_share = two_valued || pores.is_dark ? pores.porosity : 1 - pores.porosity;
  return {match_shares(trial, 0, levels, {low_share, 1 - low_share})};
}

}  // namespace lithify::rockflow
