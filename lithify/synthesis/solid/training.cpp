#include "lithify/synthesis/solid/training.h"

#include <algorithm>

#include "lithify/core/stage.h"
#include "lithify/image/stacking.h"
#include "lithify/image/threshold.h"
#include "lithify/image/values.h"
#include "lithify/measure/variogram.h"
#include "lithify/synthesis/solid/calibration.h"
#include "lithify/synthesis/solid/generator.h"
#include "lithify/synthesis/solid/learner.h"
#include "lithify/synthesis/solid/phases.h"

namespace lithify::solid {
namespace {

constexpr std::int64_t smallest_image = 64;
constexpr std::int64_t usual_steps = 4000;
constexpr double trials = 12;
constexpr double trial_share = 0.09;
constexpr double shade_share = 0.35;

enum Stream { for_phases, for_shades, for_samples };

/// For each plane that the images show, `change` of those in it.
template <class Change>
std::vector<Objective> objectives_of(const TrainingSet& set, bool is_binary, std::int64_t patches,
                                     const Monitor& monitor, Change change) {
  std::vector<Objective> objectives;
  for (const Plane plane : all_planes) {
    std::vector<Image> images;
    for (std::size_t i = 0; i < set.images.size(); ++i) {
      if (set.planes[i] == plane) images.push_back(change(set.images[i]));
    }
    if (!images.empty())
      objectives.emplace_back(images, plane, Symmetries{true, set.symmetries.transpose}, is_binary,
                              patches, monitor);
  }
  return objectives;
}

Image phase_planes(const Image& image, const Recipe& recipe, const ImageStatistics& statistics) {
  const Image labels = classify(image, recipe, statistics);
  std::vector<Image> planes;
  planes.reserve(pictured_phases(recipe));
  for (std::int64_t k = 0; k < pictured_phases(recipe); ++k)
    planes.push_back(to_float32(mask_between(labels, k, k)));
  return stack_channels(planes);
}

Image standardised(const Image& image, const ImageStatistics& statistics) {
  Image result = copy_of(to_float32(image));
  const auto values = result.values<float>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ChannelStatistics& channel = statistics.channels[i % statistics.channels.size()];
    values[i] = static_cast<float>((values[i] - channel.mean) / channel.deviation);
  }
  return result;
}

Schedule share_of(Schedule schedule, double share) {
  schedule.steps = std::max<std::int64_t>(1, std::llround(share * schedule.steps));
  if (schedule.seconds) *schedule.seconds *= share;
  return schedule;
}

double mismatch_from(double loss) { return std::expm1(loss); }

class Training {
 public:
  Training(const TrainingSet& set, const TrainingPlan& plan, const Monitor& monitor)
      : set_(&set),
        monitor_(&monitor),
        key_(plan.seed),
        recipe_(find_phases(set)),
        total_share_(trials * trial_share + 1 + (recipe_.has_shades() ? shade_share : 0)),
        schedule_(choose_schedule(plan, usual_steps, 0.02)),
        stage_(monitor, "Training", total_share_) {
    if (schedule_.seconds) *schedule_.seconds /= 1.15 * total_share_;
    // Judging and calibrating take a fixed share of a short run.
    const double steps = schedule_.seconds ? 200 * *schedule_.seconds : schedule_.steps;
    effort_ = std::min(1.0, steps / usual_steps);
  }

  Trained run() {
    Tensors weights;
    const TrainingResult result = learn_phases(weights);
    if (recipe_.has_shades()) learn_shades(weights);
    if (recipe_.fit.is_poor()) {
      monitor_->note(std::format(
          "the model is poor: its sections are unlike the images. Look at its samples; {}",
          effort_ < 1 ? "longer training may help"
                      : "--engine rockflow may suit this texture better"));
    }
    const Model model{.images = set_->statistics,
                      .training = {.steps = result.steps},
                      .weights = weights,
                      .solid = recipe_};
    return {model, {Device::cpu, Precision::float32}, result.step_seconds, result.recoveries};
  }

 private:
  struct Candidate {
    Scales scales;
    Start start = Start::between_grains;
    double mismatch = HUGE_VAL;
  };

  std::int64_t sections(double most) const { return std::llround(most * std::max(effort_, 0.05)); }

  TrainingResult fit(Learner& learner, double share, std::int64_t judged_sections,
                     bool keeps_best) {
    const TrainingTask task{
        .step = [&](std::int64_t /*step*/, double rate) { return std::log1p(learner.step(rate)); },
        .weights = [&] { return learner.weights(); },
        .restore = [&](const Tensors& weights) { learner.restore(weights); },
        .held_out_loss =
            [&](const Tensors&) { return std::log1p(learner.fit(judged_sections).penalty()); },
        .describe =
            [](double loss) {
              return std::isfinite(loss) ? std::format("mismatch {:.2g}", mismatch_from(loss))
                                         : "trying grains";
            },
        .is_judged_on_the_way = keeps_best};
    const TrainingResult result =
        run_training(task, share_of(schedule_, share), stage_.next(share));
    learner.restore(result.weights);
    return result;
  }

  std::unique_ptr<Learner> learner_for(const Candidate& candidate,
                                       std::span<const Objective> objectives) const {
    Recipe recipe = recipe_;
    recipe.scales = candidate.scales;
    for (Phase& phase : recipe.phases) phase.tones.clear();
    return phase_learner(objectives, recipe, candidate.start, !set_->symmetries.transpose,
                         key_[for_phases]);
  }

  /// The network can reshape the grains but not resize them, and seldom turns them inside out.
  Candidate choose_grains(std::span<const Objective> objectives) {
    Candidate best;
    const auto attempt = [&](Candidate candidate) {
      candidate.scales.grain = std::clamp(candidate.scales.grain, 7.0, 200.0);
      const auto learner = learner_for(candidate, objectives);
      candidate.mismatch = fit(*learner, trial_share, sections(480), false).held_out_loss;
      candidate.scales = learner->recipe().scales;
      // By a margin, since trials are noisy and the earlier are the likelier.
      // Another start changes the connectivity altogether, so it must win clearly.
      const double margin = candidate.start == best.start ? 0.95 : 0.5;
      if (candidate.mismatch < margin * best.mismatch) best = candidate;
    };
    const Image first = channel(phase_planes(set_->images.front(), recipe_, set_->statistics), 0);
    const double length = correlation_length(
        std::span(&first, 1),
        std::array{std::sqrt(recipe_.phases[0].share * (1 - recipe_.phases[0].share))});
    for (const double lengths : {4.0, 2.8, 5.6, 8.0})
      attempt({{lengths * length, 1, best.scales.stretch}});
    for (const double lengths : {2.8, 4.8})
      attempt({{lengths * length, 1, best.scales.stretch}, Start::in_grains});
    attempt({{2.2 * length, 1, best.scales.stretch}, Start::whole_grains});
    attempt({{3.8 * length, 1, best.scales.stretch}, Start::smooth});
    const auto vary = [&](Candidate from, double size, double flatness) {
      attempt({{from.scales.grain * size, flatness, from.scales.stretch}, from.start});
    };
    const Candidate round = best;
    for (const double flatness : {1.3, GrainField::largest_flatness}) vary(round, 1, flatness);
    const Candidate shaped = best;
    for (const double size : {0.83, 1.2}) vary(shaped, size, shaped.scales.flatness);
    return best;
  }

  TrainingResult learn_phases(Tensors& weights) {
    const auto objectives = objectives_of(
        *set_, true, 600 + sections(2400), *monitor_,
        [&](const Image& image) { return phase_planes(image, recipe_, set_->statistics); });
    const auto learner = learner_for(choose_grains(objectives), objectives);
    const TrainingResult result = fit(*learner, 1, sections(768), true);
    recipe_.scales = learner->recipe().scales;
    recipe_.fit = learner->fit(sections(960));
    weights[phase_weights] = result.weights.at("network");
    calibrate_levels(recipe_, Perceptron(phase_network_size(recipe_), learner->network()),
                     sections(10000));
    return result;
  }

  void learn_shades(Tensors& weights) {
    const auto objectives =
        objectives_of(*set_, false, 600 + sections(2400), *monitor_,
                      [&](const Image& image) { return standardised(image, set_->statistics); });
    std::vector<std::vector<ChannelStatistics>> values(recipe_.phases.size());
    for (std::int64_t k = 0; k < std::ssize(values); ++k)
      values[k] = values_in_phase(*set_, recipe_, k);
    const auto learner = shade_learner(objectives, recipe_, weights.at(phase_weights).values,
                                       values, set_->statistics, key_[for_shades]);
    const TrainingResult result = fit(*learner, shade_share, sections(384), true);
    const auto [mismatch, variogram_error, surface_error] = learner->fit(sections(960));
    recipe_.fit = {std::max(recipe_.fit.mismatch, mismatch),
                   std::max(recipe_.fit.variogram_error, variogram_error),
                   recipe_.fit.surface_error};
    weights[shade_weights] = result.weights.at("network");
    calibrate_tones(recipe_, Painter(recipe_, weights), values, sections(1500));
  }

  const TrainingSet* set_;
  const Monitor* monitor_;
  RandomKey key_;
  Recipe recipe_;
  double total_share_;
  Schedule schedule_;
  Stage stage_;
  double effort_ = 1;
};

void show_samples(const TrainingSet& set, const Model& model, const TrainingPlan& plan) {
  constexpr std::int64_t count = 6;
  const Image& first = set.images.front();
  const auto side = std::min<std::int64_t>({first.shape().y, first.shape().x, 200});
  const Image real =
      PatchSampler({to_float32(first)}, side, {}).draw(count, RandomKey(plan.seed)[for_samples]);
  Model seen = model;
  if (seen.solid) seen.solid->scales = scales_in(set.planes.front(), seen.solid->scales);
  const Generator generator(seen, {});
  std::vector<Image> slices(count);
  for (std::int64_t i = 0; i < count; ++i) {
    slices[i] = to_float32(
        generator.part({{0, 1}, {0, side}, {0, side}}, RandomKey(plan.seed)[for_samples][i]));
  }
  plan.on_samples(real, stack_slices(slices));
}

}  // namespace

Trained train(const TrainingImages& images, const TrainingPlan& plan, const Monitor& monitor) {
  check_hardware(plan.hardware);
  choose_schedule(plan, usual_steps, 1);
  const TrainingSet set = make_training_set(images, smallest_image, plan.downsample, monitor);
  if (!set.symmetries.mirror) {
    monitor.note("the images have a slanting fabric, and the volumes will not");
  }
  Trained trained = Training(set, plan, monitor).run();
  trained.model.training.seed = plan.seed;
  if (!set.symmetries.transpose &&
      std::ranges::count(set.planes, set.planes.front()) == std::ssize(set.planes)) {
    const auto [name, normal, down, across] = axes_of(set.planes.front());
    const Spacing stretch = trained.model.solid.value_or(Recipe()).scales.stretch;
    monitor.note(
        std::format("the images have a preferred direction, and are taken as cut across the "
                    "layers: the rock is "
                    "like {} along {}. Images of other planes (--xy, --xz, --yz) would settle that",
                    to_string(along(stretch, down) > along(stretch, across) ? down : across),
                    to_string(normal)));
  }
  if (plan.on_samples) show_samples(set, trained.model, plan);
  return trained;
}

}  // namespace lithify::solid
