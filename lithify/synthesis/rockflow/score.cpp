#include "lithify/synthesis/rockflow/score.h"

#include <algorithm>
#include <cmath>

#include "lithify/image/values.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/patch_sampler.h"
#include "lithify/synthesis/rockflow/encoding.h"

namespace lithify::rockflow {
namespace {

/// Tools disagree on which value is pore, so the model's is trusted only where the images cannot
/// say: when neither phase is plainly the rarer, or the model's own pores were not.
void assume_same_pore_value(TrainingImages& images, const ImageStatistics& model) {
  PoreRule& rule = images.pore_rule;
  if (!model.is_two_valued() || rule.pore || rule.threshold || images.images.empty()) return;
  const ChannelStatistics& phases = model.channels[0];
  const Image& image = images.images.front().image;
  const std::vector<ValueCount> values = count_values(image, 2);
  if (values.size() != 2 ||
      !std::ranges::is_permutation(phases.levels, std::array{values[0].value, values[1].value}))
    return;
  const auto rarer = static_cast<double>(std::min(values[0].count, values[1].count));
  const double share = rarer / static_cast<double>(image.shape().size());
  if (std::max(share, phases.shares[0]) > largest_assumed_porosity) rule.pore = phases.levels[0];
}

/// From the pixel sizes where both are known, and otherwise as for the model's own images.
std::int64_t reduction(const TrainingImages& images, const ImageStatistics& model) {
  for (const auto& [name, image, plane] : images.images) {
    const double pixel = image.voxel_size().x.value_or(0);
    const double wanted = model.voxel_size.x.value_or(0);
    if (pixel == 0 || wanted == 0) continue;
    const double factor = std::round(wanted / pixel);
    if (std::abs(factor * pixel / wanted - 1) < 0.05) return std::lround(factor);
    throw InputError(
        "{} has pixels of {:.4g} um, which no whole factor brings to the model's {:.4g} um. To "
        "score it as it is, give --voxel-size {:.4g}um",
        name, pixel, wanted, wanted);
  }
  return model.downsample;
}

}  // namespace

Score score(const Model& model, TrainingImages images, Device device, std::uint64_t seed,
            const Monitor& monitor) {
  const Settings& settings = model.settings;
  assume_same_pore_value(images, model.images);
  const std::int64_t factor = reduction(images, model.images);
  if (factor > 1)
    monitor.note(std::format("the images are reduced {} times, to the model's scale", factor));
  const TrainingSet set = make_training_set(images, settings.patch, factor);
  if (set.statistics.kind() != model.images.kind()) {
    throw InputError("{} is {}, but the model was trained on {} images", images.images.front().name,
                     set.statistics.kind(), model.images.kind());
  }
  // In float32, so that scores from different machines can be compared.
  const auto flow =
      backend().flow(settings.architecture, model.weights, {device, Precision::float32});
  const Encoding encoding(model.images, settings.preset);
  double total = 0;
  std::int64_t count = 0;
  std::int64_t slices = 0;
  for (const Image& fields : encoding.fields(set)) {
    for (std::int64_t z = 0; z < fields.shape().z; ++z, ++slices) {
      monitor.report(
          {"Scoring", static_cast<double>(slices) / static_cast<double>(set.statistics.slices)});
      const Image patches = cover_with_patches(fields.slice(z), settings.patch);
      const double loss = flow->loss(encoding.with_noise(patches, RandomKey(seed)[slices]));
      total += loss * static_cast<double>(patches.shape().z);
      count += patches.shape().z;
    }
  }
  monitor.report({"Scoring", 1});
  if (!std::isfinite(total)) {
    throw InputError("{} is so unlike the model's images that its likelihood overflows",
                     images.images.front().name);
  }
  Score result{.bits_per_dimension =
                   encoding.bits_per_dimension(total / static_cast<double>(count))};
  if (set.statistics.is_two_valued() && set.statistics.pores)
    result.pore_rule = set.statistics.pores->rule;
  return result;
}

}  // namespace lithify::rockflow
