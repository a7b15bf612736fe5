#include "lithify/synthesis/rockflow/training.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/check.h"
#include "lithify/core/memory.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/patch_sampler.h"
#include "lithify/synthesis/rockflow/calibration.h"
#include "lithify/synthesis/rockflow/encoding.h"
#include "lithify/synthesis/training_loop.h"

namespace lithify::rockflow {
namespace {

/// The random streams of one seed.
enum Stream { initial_weights, patches, patch_noise, evaluation };

Settings choose_settings(const TrainingOptions& options, std::int64_t channels) {
  Settings settings = Settings::of(options.preset);
  Architecture& architecture = settings.architecture;
  architecture.channels = channels;
  architecture.levels = options.levels.value_or(architecture.levels);
  architecture.depth = options.depth.value_or(architecture.depth);
  architecture.hidden = options.hidden.value_or(architecture.hidden);
  settings.patch = options.patch.value_or(settings.patch);
  settings.batch = options.batch.value_or(settings.batch);
  // Adam moves every weight by about the rate, so wider layers need a lower one.
  settings.rate = options.rate.value_or(settings.rate / std::sqrt(channels));
  settings.check();
  // Each step keeps a few copies of the batch for its gradient; fitting actnorm, a hidden layer's.
  const std::int64_t bytes_per_pixel = 40 * channels * architecture.depth + 4 * architecture.hidden;
  check_memory(
      std::format("training with --patch {} and --batch {}", settings.patch, settings.batch),
      static_cast<double>(bytes_per_pixel * settings.batch * settings.patch * settings.patch));
  return settings;
}

double pixels_per_step(const Settings& settings) {
  return static_cast<double>(settings.batch * settings.patch * settings.patch);
}

Schedule choose_schedule(const TrainingOptions& options, const Settings& settings) {
  if (options.steps && options.minutes)
    throw InputError("give either --steps or --minutes, not both");
  // A count of operations rather than a time, so that a seed fixes the model.
  constexpr double default_multiply_adds = 3e12;
  const double affordable =
      default_multiply_adds / (settings.architecture.cost() * pixels_per_step(settings));
  const std::int64_t usual = options.preset == Preset::paper
                                 ? 10'000
                                 : std::lround(std::clamp(affordable, 100.0, 10'000.0));
  Schedule schedule{.steps = options.steps.value_or(usual), .rate = settings.rate};
  check_range("--steps", schedule.steps, 1, 1'000'000'000);
  if (options.minutes) {
    check_range("--minutes", *options.minutes, 0.001, 1e6);
    schedule.seconds = 0.87 * 60 * *options.minutes;  // the rest is for calibration
  }
  return schedule;
}

/// What takes a tenth as long as the training did. A short run gets more, as far as that is cheap
/// and it has no time limit, since even a rough model gains from being calibrated well.
std::int64_t calibration_voxels(const Settings& settings, const Schedule& schedule,
                                std::int64_t steps) {
  const double trained = pixels_per_step(settings) * static_cast<double>(steps);
  const double cheap = std::min({3 * trained, 3e11 / settings.architecture.cost(), 2.5e7});
  return std::lround(std::clamp(0.45 * trained, schedule.seconds ? 0 : cheap, 1e8));
}

Image random_slices(const Flow& flow, const ImageLayout& layout, RandomKey key) {
  std::vector<float> latents(layout.shape.z * layout.values_per_slice());
  fill_normal(latents, key);
  return flow.decode(latents, layout.shape);
}

}  // namespace

Trained train(const TrainingImages& images, const TrainingOptions& options,
              const Monitor& monitor) {
  const Settings settings =
      choose_settings(options, images.images.empty() ? 1 : images.images.front().image.channels());
  const Schedule schedule = choose_schedule(options, settings);
  const auto downsample =
      options.preset == Preset::paper ? options.downsample.value_or(1) : options.downsample;
  const TrainingSet set = make_training_set(images, settings.patch, downsample, monitor);
  const Hardware hardware = backend().choose(options.hardware);

  const RandomKey key(options.seed);
  const Encoding encoding(set.statistics, settings.preset);
  const PatchSampler sampler(encoding.fields(set), settings.patch, set.symmetries);
  const auto draw = [&](std::int64_t count, std::int64_t step) {
    return encoding.with_noise(sampler.draw(count, key[patches][step]), key[patch_noise][step]);
  };
  const bool is_held_out = sampler.held_out().shape().z > 0;
  if (!is_held_out) monitor.note("the images are too small to hold a part out for testing");
  const Image test =
      is_held_out ? encoding.with_noise(sampler.held_out(), key[evaluation]) : draw(16, -1);
  const Image shown = draw(8, -2);

  const TrainingTask task{
      .batch = [&](std::int64_t step) { return draw(settings.batch, step); },
      .held_out_loss =
          [&](const Tensors& weights) {
            const auto flow = backend().flow(settings.architecture, weights, hardware);
            if (options.on_samples) {
              options.on_samples(shown, random_slices(*flow, shown.layout(), key[evaluation][0]));
            }
            return flow->loss(test);
          },
      .describe =
          [&](double loss) {
            return std::format("{:.3f} bits/dim{}", encoding.bits_per_dimension(loss),
                               is_held_out ? " held out" : "");
          }};
  const auto trainer =
      backend().flow_trainer(settings.architecture, task.batch(0), key[initial_weights], hardware);
  TrainingResult result = run_training(*trainer, task, schedule, monitor);

  Model model{.images = set.statistics,
              .training = {options.seed, result.steps,
                           encoding.bits_per_dimension(result.held_out_loss), is_held_out},
              .settings = settings,
              .calibration = {},
              .weights = std::move(result.weights)};
  calibrate(*backend().flow(settings.architecture, model.weights, hardware), model,
            calibration_voxels(settings, schedule, result.steps), monitor);
  return {std::move(model), hardware, result.step_seconds, result.recoveries};
}

}  // namespace lithify::rockflow
