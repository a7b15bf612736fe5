#include "lithify/workflow/train.h"

#include "lithify/core/stopwatch.h"
#include "lithify/io/volume_writer.h"
#include "lithify/report/pictures.h"
#include "lithify/workflow/model_json.h"

namespace lithify {
namespace {

std::filesystem::path samples_beside(std::filesystem::path file) {
  if (file.extension() == ".lithify") file.replace_extension();
  return file += ".samples.png";
}

std::vector<std::filesystem::path> paths_of(const TrainingInputs& inputs) {
  std::vector<std::filesystem::path> paths = inputs.images;
  for (const Modality& modality : inputs.modalities) paths.push_back(modality.path);
  return paths;
}

}  // namespace

TrainResult train(const TrainingInputs& inputs, const std::filesystem::path& file,
                  rockflow::TrainingOptions options, Overwrite overwrite, const Monitor& monitor) {
  const Stopwatch clock;
  const auto samples = samples_beside(file);
  check_is_no_input(file, paths_of(inputs));
  check_output(file, overwrite);
  check_output(samples, overwrite);
  const TrainingImages images = load_training_images(inputs, monitor);

  const bool had_samples = std::filesystem::exists(samples);
  bool has_drawn = false;
  options.on_samples = [&, also = options.on_samples](const Image& real, const Image& generated) {
    write_image(samples, draw_comparison(real, generated), Overwrite::yes);
    if (!has_drawn) monitor.note(std::format("samples appear in {}", samples.string()));
    has_drawn = true;
    if (also) also(real, generated);
  };
  try {
    rockflow::Trained trained = rockflow::train(images, options, monitor);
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
