#include "lithify/workflow/train.h"

#include "lithify/core/stopwatch.h"
#include "lithify/io/volume_writer.h"
#include "lithify/report/pictures.h"
#include "lithify/synthesis/solid/training.h"
#include "lithify/workflow/model_json.h"

namespace lithify {
namespace {

Engine choose_engine(const TrainOptions& options) {
  const bool is_for_rockflow = options.rockflow != rockflow::TrainingOptions();
  if (is_for_rockflow && options.engine == Engine::solid) {
    throw InputError(
        "--preset, --levels, --depth, --hidden, --patch, --batch and --rate are for --engine "
        "rockflow");
  }
  return options.engine.value_or(is_for_rockflow ? Engine::rockflow : Engine::solid);
}

}  // namespace

std::filesystem::path samples_beside(std::filesystem::path file) {
  if (file.extension() == ".lithify") file.replace_extension();
  return file += ".samples.png";
}

TrainResult train(const TrainingInputs& inputs, const std::filesystem::path& file,
                  const TrainOptions& options, const Monitor& monitor) {
  check_is_no_input(file, inputs.paths());
  check_output(file, options.overwrite);
  return train(load_training_images(inputs, monitor), file, options, monitor);
}

TrainResult train(const TrainingImages& images, const std::filesystem::path& file,
                  TrainOptions options, const Monitor& monitor) {
  const Stopwatch clock;
  const Engine engine = choose_engine(options);
  const Overwrite overwrite = options.overwrite;
  const auto samples = samples_beside(file);
  check_output(file, overwrite);
  check_output(samples, overwrite);

  const bool had_samples = std::filesystem::exists(samples);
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
    Trained trained = engine == Engine::solid
                          ? solid::train(images, options.plan, monitor)
                          : rockflow::train(images, options.plan, options.rockflow, monitor);
    save_model(file, trained.model, overwrite);
    return {file, samples, std::move(trained), clock.seconds()};
  } catch (...) {
    std::error_code ignored;
    if (has_drawn && !had_samples) std::filesystem::remove(samples, ignored);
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
               {"resumed_from_step", 0},
               {"recoveries", result.trained.recoveries}});
  return json_text(json);
}

}  // namespace lithify
