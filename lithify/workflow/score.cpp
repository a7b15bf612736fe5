#include "lithify/workflow/score.h"

#include <algorithm>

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
  if (std::ranges::none_of(modalities, is_known)) return;
  if (const auto other = std::ranges::find_if_not(modalities, is_known);
      other != modalities.end()) {
    throw InputError("the model has no modality named {}; 'lithify info' lists its channels",
                     other->name);
  }
  std::ranges::sort(modalities, {}, position);
}

}  // namespace

ScoreResult score(const Model& model, const TrainingInputs& inputs, const ScoreOptions& options,
                  const Monitor& monitor) {
  if (model.solid)
    throw InputError("only a rockflow model gives a likelihood. Train one with --engine rockflow");
  TrainingInputs ordered = inputs;
  match_order(ordered.modalities, model.images.channels);
  return {rockflow::score(model, load_training_images(ordered, monitor), options.device,
                          options.seed, monitor),
          model.training};
}

std::string to_json(const ScoreResult& result) {
  return json_text({{"bits_per_dimension", result.score.bits_per_dimension},
                    {"pore_rule", or_null(result.score.pore_rule)},
                    {"model_bits_per_dimension", result.training.bits_per_dimension}});
}

}  // namespace lithify
