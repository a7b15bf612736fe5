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
  for (const Plane plane : all_planes) {
    const auto [name, normal, down, across] = axes_of(plane);
    arguments.push_back(
        {.names = std::format("--{}", name),
         .value_name = "IMAGE",
         .help = std::format("For layered rock, instead of IMAGE: one with {} across and {} down",
                             to_string(across), to_string(down)),
         .read = [&inputs,
                  plane](const std::string& text) { inputs.views.push_back({plane, text}); },
         .repeats = true});
  }
  for (const auto& more : {pore_arguments(inputs.pore_rule), sample_arguments(inputs.sample)}) {
    arguments.insert(arguments.end(), more.begin(), more.end());
  }
  return arguments;
}

std::vector<Argument> training_arguments(TrainOptions& options) {
  Argument engine = named_choice("--engine", options.engine, {Engine::solid, Engine::rockflow},
                                 "The kind of model");
  engine.default_text = to_string(Engine::solid);
  TrainingPlan& plan = options.plan;
  return {engine,
          option("--steps", "N", plan.steps, "Train for this many steps"),
          option("--minutes", "M", plan.minutes, "Train for about this long, instead"),
          option("--downsample", "F", plan.downsample,
                 "Reduce the images F times. Otherwise only if their features are too large"),
          seed_argument(plan.seed),
          device_argument(plan.hardware.device),
          flag("--resume", options.resume, true, "Go on with this same job after an interruption"),
          force_argument(options.overwrite)};
}

std::string describe(const Hardware& hardware) {
  return std::format("{}, {}", to_string(hardware.device), to_string(hardware.precision));
}

void add_model(Summary& summary, const Model& model) {
  const ImageStatistics& images = model.images;
  const rockflow::Architecture& architecture = model.settings.architecture;
  if (model.solid) {
    summary.add("Model", "solid: {} phases, grains of {:.0f} voxels, {} parameters",
                model.solid->phases.size(), model.solid->scales.grain, model.parameter_count());
  } else {
    summary.add("Model", "rockflow, {}: {} levels of {} steps, {} hidden channels, {} parameters",
                to_string(model.settings.preset), architecture.levels, architecture.depth,
                architecture.hidden, model.parameter_count());
  }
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
  if (model.solid) {
    const solid::Fit& fit = model.solid->fit;
    summary.add("Fit", "{}: variograms within {:.1f}%, mismatch {:.2g}",
                fit.is_poor() ? "poor" : "good", 100 * fit.variogram_error, fit.mismatch);
    return;
  }
  summary.add("Likelihood", "{:.3f} bits per dimension, {}", model.training.bits_per_dimension,
              model.training.is_held_out ? "held out" : "on training patches");
}

}  // namespace lithify::cli
