#include "cli/model_arguments.h"

#include "cli/common_arguments.h"

namespace lithify::cli {

Argument device_argument(Device& device) {
  return named_choice("--device", device, {Device::automatic, Device::cpu, Device::cuda},
                      "Where the network runs; auto takes a GPU when there is one");
}

Argument precision_argument(Precision& precision) {
  return named_choice(
      "--precision", precision,
      {Precision::fastest, Precision::float32, Precision::bfloat16, Precision::int16},
      "Of the hidden layers; auto is the fastest that the device has");
}

std::vector<Argument> training_input_arguments(TrainingInputs& inputs) {
  std::vector<Argument> arguments = {
      option("IMAGE", "", inputs.images, "2D images, stacks or folders of slices, all of one rock"),
      {.names = "--modality",
       .value_name = "NAME=PATH",
       .help = "One of several aligned images of the same place, instead of IMAGE",
       .read = [&inputs](
                   const std::string& text) { inputs.modalities.push_back(parse_modality(text)); },
       .repeats = true}};
  for (const auto& more : {pore_arguments(inputs.pore_rule), sample_arguments(inputs.sample)}) {
    arguments.insert(arguments.end(), more.begin(), more.end());
  }
  return arguments;
}

std::string describe(const Hardware& hardware) {
  return std::format("{}, {}", to_string(hardware.device), to_string(hardware.precision));
}

void add_model(Summary& summary, const Model& model) {
  const ImageStatistics& images = model.images;
  const rockflow::Architecture& architecture = model.settings.architecture;
  summary.add("Model", "rockflow, {}: {} levels of {} steps, {} hidden channels, {} parameters",
              to_string(model.settings.preset), architecture.levels, architecture.depth,
              architecture.hidden, model.parameter_count());
  summary.add("Learnt from", "{} {} slice{}{}", images.slices, images.kind(),
              images.slices == 1 ? "" : "s",
              images.downsample > 1 ? std::format(", reduced {} times", images.downsample) : "");
  if (images.channels.size() > 1) {
    std::string names;
    for (const auto& channel : images.channels) names += (names.empty() ? "" : ", ") + channel.name;
    summary.add("Channels", "{}", names);
  }
  summary.add("Voxel size", "{}", describe(images.voxel_size, StackKind::volume));
  if (images.pores) {
    summary.add("Pore", "{}", images.pores->rule);
    summary.add("Porosity", "{:.4f}", images.pores->porosity);
  }
  summary.add("Training", "{} steps from seed {}", model.training.steps, model.training.seed);
  summary.add("Likelihood", "{:.3f} bits per dimension, {}", model.training.bits_per_dimension,
              model.training.is_held_out ? "held out" : "on training patches");
}

}  // namespace lithify::cli
