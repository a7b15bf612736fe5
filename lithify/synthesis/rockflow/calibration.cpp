#include "lithify/synthesis/rockflow/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "lithify/measure/variogram.h"
#include "lithify/synthesis/channel_mixing.h"
#include "lithify/synthesis/rockflow/pilot.h"
#include "lithify/synthesis/rockflow/sampling.h"

namespace lithify::rockflow {
namespace {

/// Each level's length over that of the finer one. Gray has texture at every scale, so its lengths
/// double as the scales do; in two phases, short fine lengths would break pores into specks.
double length_growth(const ImageStatistics& images) { return images.is_two_valued() ? 1.3 : 2; }

/// The logarithm of a ratio of variograms, kept finite when a poor model makes one of them zero.
double log_ratio(double value, double target) { return std::log((value + 1e-9) / (target + 1e-9)); }

/// Takes up to three secant steps from `adjust(0)` towards an error of zero, which usually rises
/// with x at about `slope`. Ends adjusted to the best x within the bounds, and returns its error.
double solve(const std::function<void(double)>& adjust, const std::function<double()>& error,
             double slope, double bound) {
  double x = 0;
  adjust(x);
  double at_x = error();
  std::pair best(x, at_x);
  for (int step = 0; step < 3 && std::abs(at_x) > 0.003; ++step) {
    const double next = std::clamp(x - at_x / slope, -bound, bound);
    if (next == x) break;
    adjust(next);
    const double at_next = error();
    const double found = (at_next - at_x) / (next - x);
    slope =
        std::copysign(std::max(std::abs(found), std::abs(slope) / 4), step == 0 ? found : slope);
    x = next;
    at_x = at_next;
    if (std::abs(at_x) < std::abs(best.second)) best = {x, at_x};
  }
  adjust(best.first);
  return best.second;
}

/// Each fit returns the logarithm of the ratio that it could not bring to 1.
class Calibrator {
 public:
  /// Every trial decodes about `voxels`.
  Calibrator(Pilot& pilot, Model& model, std::int64_t voxels)
      : pilot_(&pilot),
        images_(&model.images),
        processes_(&model.calibration.processes),
        voxels_(voxels) {}

  /// Matches the variogram between neighbours in the plane to the training images'.
  ///
  /// Two phases get rougher boundaries from the fine levels; the coarse ones would add specks. Gray
  /// slices are too rough when they lack large features, for matching the histogram then stretches
  /// their noise, and those come from the coarse levels.
  double fit_deviations() {
    const bool two_valued = images_->is_two_valued();
    const auto adjust = [&](double x) {
      const double last = std::max(static_cast<double>(processes_->size()) - 1, 1.0);
      for (double level = 0; Process& process : *processes_) {
        const double coarseness = level++ / last;
        process.deviation = std::exp(two_valued ? x * (1 - coarseness) : -x * coarseness);
      }
    };
    const auto error = [&] {
      const Image fields = pilot_->fields({}, voxels_);
      curves_ = match_histograms(fields, *images_);
      const std::array slices = {apply_tone(fields, curves_, images_->type)};
      return log_ratio(in_plane_variogram(slices, 1, images_->deviations()), images_->roughness);
    };
    return two_valued ? solve(adjust, error, 0.35, std::log(1.8))
                      : solve(adjust, error, 1.5, std::log(1.35));
  }

  /// Scales all lengths alike, to match the variogram along z to that in the plane.
  double fit_lengths() {
    const auto adjust = [&](double x) {
      for (double length = images_->correlation_length / 3 / std::exp(x);
           Process& process : *processes_) {
        process.length = std::clamp(length, 0.3, 100.0);
        length *= length_growth(*images_);
      }
    };
    // Between neighbours, gray differs mostly by noise, which no length changes.
    const std::int64_t lag = images_->is_two_valued() ? 1 : 3;
    const auto error = [&] {
      std::vector<Image> volumes = pilot_->volumes({}, 2 * lag + 1, voxels_);
      for (Image& volume : volumes) volume = apply_tone(volume, curves_, images_->type);
      return log_ratio(variogram(volumes, {.z = lag}, images_->deviations()),
                       in_plane_variogram(volumes, lag, images_->deviations()));
    };
    return solve(adjust, error, 0.9, 2.5);
  }

 private:
  Pilot* pilot_;
  const ImageStatistics* images_;
  std::vector<Process>* processes_;
  std::int64_t voxels_;
  std::vector<ToneCurve> curves_;
};

void note_shortfalls(double roughness, double anisotropy, const Monitor& monitor) {
  if (std::abs(roughness) > 0.25) {
    monitor.note(std::format(
        "the model is poor: its slices are {:.2f} times as rough as the images. Longer training or "
        "a larger --downsample may help",
        std::exp(roughness)));
  }
  if (std::abs(anisotropy) > 0.25) {
    monitor.note(std::format(
        "the model is poor: its volumes are {:.2f} times as rough along z as across it. Longer "
        "training may help",
        std::exp(anisotropy)));
  }
}

}  // namespace

void calibrate(const Flow& flow, Model& model, std::int64_t voxels, const Monitor& monitor) {
  Calibration& result = model.calibration;
  result = {.processes = std::vector<Process>(model.settings.architecture.levels),
            .mixing = {},
            .pilot_voxels = voxels / 6,
            .tones = {}};
  Pilot pilot(flow, model, voxels, monitor);
  Calibrator calibrator(pilot, model, voxels / 14);
  const double roughness = calibrator.fit_deviations();
  const double anisotropy = calibrator.fit_lengths();
  if (model.images.channels.size() > 1)
    result.mixing = fit_mixing(pilot.fields({}, voxels / 14), model.images);
  for (const Preset preset : {Preset::compact, Preset::paper}) {
    const Sampling sampling = choose_sampling(model, {.preset = preset});
    // A porosity to a percent takes hundreds of slices; Otsu's threshold, only a few.
    const std::int64_t share = sampling.tone == Tone::otsu ? 48 : 3;
    result.tones.push_back({sampling, pilot.fit_tone(sampling, voxels / share)});
  }
  monitor.report({"Calibrating", 1});
  if (model.settings.preset == Preset::compact) note_shortfalls(roughness, anisotropy, monitor);
}

std::vector<ToneCurve> tone_for(const Flow& flow, const Model& model, Sampling sampling,
                                const Monitor& monitor) {
  // Matching the histogram after the filter would stretch the noise that it leaves.
  if (sampling.tone == Tone::histogram) sampling.median_radius = 0;
  const auto& tones = model.calibration.tones;
  const auto stored = std::ranges::find(tones, sampling, &CalibratedTone::sampling);
  if (stored != tones.end()) return stored->curves;
  const std::int64_t voxels =
      model.calibration.pilot_voxels / (sampling.tone == Tone::otsu ? 8 : 1);
  std::vector<ToneCurve> curves = Pilot(flow, model, voxels, monitor).fit_tone(sampling, voxels);
  monitor.report({"Calibrating", 1});
  return curves;
}

}  // namespace lithify::rockflow
