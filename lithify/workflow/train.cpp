#include "lithify/workflow/train.h"

#include <algorithm>
#include <array>

#include "lithify/core/stopwatch.h"
#include "lithify/io/volume_writer.h"
#include "lithify/report/pictures.h"
#include "lithify/synthesis/checkpoint.h"
#include "lithify/synthesis/checksum.h"
#include "lithify/synthesis/solid/training.h"
#include "lithify/workflow/model_json.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

Engine choose_engine(const TrainOptions& options) {
  const bool is_for_rockflow = options.rockflow != rockflow::TrainingOptions();
  if (is_for_rockflow && options.engine == Engine::solid) {
    throw InputError(
        "--preset, --levels, --depth, --hidden, --patch, --batch and --rate are for --engine "
        "rockflow");
  }
  return options.engine.value_or(is_for_rockflow ? Engine::rockflow : Engine::solid);
}

fs::path checkpoint_beside(fs::path file) { return file += ".checkpoint"; }

std::string as_given(const PorePhase& pore) {
  if (const double* const value = std::get_if<double>(&pore)) return std::format("{}", *value);
  return std::get<PoreShade>(pore) == PoreShade::dark ? "dark" : "bright";
}

/// All that decides the model but the hardware, in words that a user can compare.
std::string job_of(const TrainingImages& images, const TrainOptions& options) {
  Checksum sum;
  for (const auto& [name, image, plane] : images.images) {
    sum.add(std::format("{} {} {} {}", to_string(image.shape()), to_string(image.type()),
                        json_of(image.voxel_size()).dump(), plane ? axes_of(*plane).name : ""));
    sum.add(image.bytes());
  }
  std::string job = std::format("images {} with --engine {} --seed {}", sum.digits(),
                                to_string(choose_engine(options)), options.plan.seed);
  const auto add = [&](std::string_view name, const auto& value) {
    if (value) job += std::format(" --{} {}", name, *value);
  };
  const auto& [preset, levels, depth, hidden, patch, batch, rate] = options.rockflow;
  add("steps", options.plan.steps);
  add("minutes", options.plan.minutes);
  add("downsample", options.plan.downsample);
  if (images.pore_rule.pore) job += " --pore " + as_given(*images.pore_rule.pore);
  add("threshold", images.pore_rule.threshold);
  add("preset", preset ? std::optional(to_string(*preset)) : std::nullopt);
  add("levels", levels);
  add("depth", depth);
  add("hidden", hidden);
  add("patch", patch);
  add("batch", batch);
  add("rate", rate);
  return job;
}

/// What --resume finds when the training had already ended. Nothing if --force replaces it.
std::optional<Trained> finished_training(const fs::path& file, const std::string& job,
                                         Overwrite overwrite) {
  if (!fs::exists(file)) return std::nullopt;
  try {
    const Model model = load_model(file);
    if (model.job != job) {
      throw InputError(
          "{} is finished, and was not trained on {}. Give --force to train a new one in its place",
          file.string(), job);
    }
    return Trained{.model = model,
                   .hardware = {Device::cpu, Precision::float32},
                   .resumed_from_step = model.training.steps};
  } catch (const InputError&) {
    if (overwrite == Overwrite::no) throw;
    return std::nullopt;
  }
}

/// Draws the samples as they come, and takes a new picture away again if training fails.
Trained train_engine(const TrainingImages& images, const fs::path& samples, TrainOptions options,
                     const Monitor& monitor) {
  const Engine engine = choose_engine(options);
  const bool had_samples = fs::exists(samples);
  bool has_drawn = false;
  options.plan.on_samples = [&, also = options.plan.on_samples](const Image& real,
                                                                const Image& generated) {
    write_image(samples, draw_comparison(real, generated), Overwrite::yes);
    if (!has_drawn && engine == Engine::rockflow)
      monitor.note(std::format("samples appear in {}", samples.string()));
    has_drawn = true;
    if (also) also(real, generated);
  };
  try {
    return engine == Engine::solid
               ? solid::train(images, options.plan, monitor)
               : rockflow::train(images, options.plan, options.rockflow, monitor);
  } catch (...) {
    std::error_code ignored;
    if (has_drawn && !had_samples) fs::remove(samples, ignored);
    throw;
  }
}

}  // namespace

std::filesystem::path samples_beside(std::filesystem::path file) {
  if (file.extension() == ".lithify") file.replace_extension();
  return file += ".samples.png";
}

Overwrite overwrite_rule(const fs::path& file, const TrainOptions& options) {
  const std::array own{file, checkpoint_beside(file), samples_beside(file)};
  const bool has_begun =
      options.resume && std::ranges::any_of(own, [](const auto& path) { return fs::exists(path); });
  return has_begun ? Overwrite::yes : options.overwrite;
}

void check_model_output(const fs::path& file, const TrainOptions& options) {
  const Overwrite overwrite = overwrite_rule(file, options);
  const fs::path checkpoint = checkpoint_beside(file);
  std::error_code ignored;  // check_output reports it.
  if (overwrite == Overwrite::no && fs::exists(checkpoint, ignored)) {
    throw InputError(
        "{} holds an unfinished training. Give --resume to go on with it, or --force to start "
        "again",
        checkpoint.string());
  }
  for (const fs::path& path : {file, samples_beside(file), checkpoint})
    check_output(path, overwrite);
}

TrainResult train(const TrainingInputs& inputs, const fs::path& file, const TrainOptions& options,
                  const Monitor& monitor) {
  check_is_no_input(file, inputs.paths());
  check_model_output(file, options);
  return train(load_training_images(inputs, monitor), file, options, monitor);
}

TrainResult train(const TrainingImages& images, const fs::path& file, TrainOptions options,
                  const Monitor& monitor) {
  const Stopwatch clock;
  check_model_output(file, options);
  const Overwrite overwrite = overwrite_rule(file, options);
  const std::string job = job_of(images, options);
  const fs::path samples = samples_beside(file);
  const fs::path saved = checkpoint_beside(file);
  Checkpoint checkpoint(saved, job);
  options.plan.checkpoint = &checkpoint;
  if (options.resume && fs::exists(saved)) {
    checkpoint.load();
  } else if (options.resume) {
    if (auto finished = finished_training(file, job, options.overwrite)) {
      monitor.note(std::format("{} is already trained", file.string()));
      return {file, samples, std::move(*finished), clock.seconds()};
    }
    monitor.note("there is no checkpoint, so training starts from the beginning");
  }
  try {
    Trained trained = train_engine(images, samples, options, monitor);
    trained.model.job = job;
    save_model(file, trained.model, overwrite);
    fs::remove(saved);
    return {file, samples, std::move(trained), clock.seconds()};
  } catch (const Diverged&) {
    if (checkpoint.has_saved()) fs::remove(saved);  // It would only lead to the same end.
    throw;
  } catch (const std::exception&) {
    if (checkpoint.has_saved()) {
      monitor.note(std::format("the training is saved in {}. Repeat the command with --resume",
                               saved.string()));
    }
    throw;
  }
}

std::string to_json(const TrainResult& result) {
  Json json = json_of(result.trained.model);
  json.update(json_of(result.trained.hardware));
  json.update({{"file", result.file.string()},
               {"samples", result.samples.string()},
               {"seconds", result.seconds},
               {"step_seconds", result.trained.step_seconds},
               {"resumed_from_step", result.trained.resumed_from_step},
               {"recoveries", result.trained.recoveries}});
  return json_text(json);
}

}  // namespace lithify
