#include "lithify/workflow/score.h"

#include <algorithm>

#include "lithify/synthesis/rockflow/training.h"
#include "lithify/workflow/json.h"

namespace lithify {
namespace {

/// Modalities that have the model's names go by name, whatever their order.
void match_order(std::vector<Modality>& modalities,
                 const std::vector<ChannelStatistics>& channels) {
  const auto position = [&](const Modality& modality) {
    return std::ranges::find(channels, modality.name, &ChannelStatistics::name);
  };
  const auto is_known = [&](const Modality& modality) {
    return position(modality) != channels.end();
  };
  if (std::ranges::all_of(modalities, is_known)) std::ranges::sort(modalities, {}, position);
}

}  // namespace

ScoreResult score(const Model& model, const TrainingInputs& inputs, const ScoreOptions& options,
                  const Monitor& monitor) {
  TrainingInputs ordered = inputs;
  match_order(ordered.modalities, model.images.channels);
  const TrainingImages images = load_training_images(ordered, monitor);
  if (model.images.downsample > 1) {
    monitor.note(std::format("the images are reduced {} times, as the model's were",
                             model.images.downsample));
  }
  return {rockflow::bits_per_dimension(model, images, options.device, options.seed, monitor),
          model.training};
}

std::string to_json(const ScoreResult& result) {
  return json_text({{"bits_per_dimension", result.bits_per_dimension},
                    {"model_bits_per_dimension", result.training.bits_per_dimension}});
}

}  // namespace lithify
