#include "lithify/workflow/train.h"

#include "lithify/core/stopwatch.h"
#include "lithify/io/volume_writer.h"
#include "lithify/report/pictures.h"
#include "lithify/workflow/model_json.h"

namespace lithify {

TrainResult train(const TrainingInputs& inputs, const std::filesystem::path& file,
                  rockflow::TrainingOptions options, Overwrite overwrite, const Monitor& monitor) {
  const Stopwatch clock;
  const auto samples = std::filesystem::path(file).replace_extension(".samples.png");
  check_output(file, overwrite);
  check_output(samples, overwrite);
  const TrainingImages images = load_training_images(inputs, monitor);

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
    if (has_drawn) std::filesystem::remove(samples, ignored);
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
