#include "lithify/workflow/train.h"

#include <memory>

#include "cli/commands.h"
#include "cli/common_arguments.h"
#include "cli/model_arguments.h"

namespace lithify::cli {
namespace {

std::string to_text(const TrainResult& result) {
  Summary summary;
  add_model(summary, result.trained.model);
  if (result.trained.resumed_from_step > 0)
    summary.add("Resumed", "from step {}", result.trained.resumed_from_step);
  summary.add("Time", "{:.0f} s, {:.1f} ms a step ({})", result.seconds,
              1000 * result.trained.step_seconds, describe(result.trained.hardware));
  summary.add("Wrote", "{} and {}", result.file.string(), result.samples.string());
  return summary.text();
}

struct Inputs {
  TrainingInputs images;
  std::filesystem::path file;
  TrainOptions options;
};

}  // namespace

Command train_command() {
  using rockflow::Preset;
  const auto inputs = std::make_shared<Inputs>();
  rockflow::TrainingOptions& options = inputs->options.rockflow;
  Command command{.name = "train",
                  .summary = "Learn a rock from 2D images",
                  .arguments = {required(
                      option("-o,--output", "MODEL", inputs->file, "The model file to write"))},
                  .run = [inputs](const Monitor& monitor) -> Output {
                    const TrainResult result =
                        train(inputs->images, inputs->file, inputs->options, monitor);
                    return {to_json(result), to_text(result)};
                  }};
  command.add(training_input_arguments(inputs->images));
  command.add(training_arguments(inputs->options));
  command.add({
      named_choice(
          "--preset", options.preset, {Preset::compact, Preset::paper},
          "Of RockFlow, which this and the next six imply: one for a CPU, or the published one"),
      option("--levels", "N", options.levels, "Replace the preset's number of scales"),
      option("--depth", "N", options.depth, "Replace the preset's flow steps a level"),
      option("--hidden", "N", options.hidden, "Replace the preset's hidden channels"),
      option("--patch", "PX", options.patch, "Replace the preset's patch size"),
      option("--batch", "N", options.batch, "Replace the preset's patches a step"),
      option("--rate", "R", options.rate, "Replace the preset's learning rate"),
      precision_argument(inputs->options.plan.hardware.precision),
  });
  return command;
}

}  // namespace lithify::cli
