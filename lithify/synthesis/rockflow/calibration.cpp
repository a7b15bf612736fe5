#include "lithify/synthesis/rockflow/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "lithify/image/resample.h"
#include "lithify/measure/variogram.h"
#include "lithify/synthesis/rockflow/pilot.h"
#include "lithify/synthesis/rockflow/sampling.h"

namespace lithify::rockflow {
namespace {

/// Each level's length over that of the finer one. Fitting each level on its own matches the
/// variogram no better, and breaks pores into specks.
constexpr double length_growth = 1.3;

/// The logarithm of a ratio of variograms, kept finite when a poor model makes one of them zero.
double log_ratio(double value, double target) { return std::log((value + 1e-9) / (target + 1e-9)); }

/// Three secant steps towards the root of a rising function, from 0 and within the bounds.
/// Returns the point with the smallest error, and that error.
template <class Error>
std::pair<double, double> find_root(Error error, double slope, double bound) {
  double x = 0;
  double at_x = error(x);
  std::pair best(x, at_x);
  for (int step = 0; step < 3 && std::abs(at_x) > 0.003; ++step) {
    const double next = std::clamp(x - at_x / slope, -bound, bound);
    if (next == x) break;
    const double at_next = error(next);
    slope = std::max((at_next - at_x) / (next - x), slope / 4);
    x = next;
    at_x = at_next;
    if (std::abs(at_x) < std::abs(best.second)) best = {x, at_x};
  }
  return best;
}

/// For each level, the variance of the detail at its scale over that at the finest. White noise has
/// the same at every scale, so this says how fast its share falls.
std::vector<double> detail_growth(const Image& fields, std::int64_t levels) {
  const std::vector<double> deviations(fields.channels(), 1);
  std::vector<double> details(levels);
  std::array reduced = {fields};
  for (std::int64_t level = 0; level < levels; ++level) {
    details[level] = std::pow(4, level) * in_plane_variogram(reduced, 1, deviations) + 1e-12;
    if (reduced[0].shape().x >= 4) reduced[0] = downsample(reduced[0], 2);
  }
  for (double& detail : std::views::reverse(details)) detail /= details[0];
  return details;
}

/// Each fit returns the logarithm of the ratio that it could not bring to 1.
class Calibrator {
 public:
  /// Every trial decodes about `voxels`.
  Calibrator(Pilot& pilot, Model& model, std::int64_t voxels)
      : pilot_(&pilot), images_(&model.images), result_(&model.calibration), voxels_(voxels) {}

  /// Matches the variogram between neighbours in the plane to the training images'.
  double fit_temperature(double bound) {
    const auto error = [&](double log_temperature) {
      fields_ = pilot_->fields({.temperature = std::exp(log_temperature)}, voxels_);
      curves_ = match_histograms(fields_, *images_);
      const std::array slices = {apply_tone(fields_, curves_, images_->type)};
      return log_ratio(in_plane_variogram(slices, 1, images_->deviations()), images_->roughness);
    };
    const auto [root, remainder] = find_root(error, 1, std::log(bound));
    result_->temperature = std::exp(root);
    return remainder;
  }

  /// Scales all lengths alike, to match the variogram along z to that in the plane at one lag.
  double fit_lengths(std::int64_t lag) {
    const std::vector<Process> start = result_->processes;
    return fit(lag, lag == 1 ? 1 : 0.6, [&](double x, std::size_t level) {
      return Process{std::clamp(start[level].length / std::exp(x), 0.5, 100.0),
                     start[level].nugget};
    });
  }

  /// Sets the amount of white noise, to match them between neighbours.
  double fit_nuggets() {
    const std::vector<Process> start = result_->processes;
    const std::vector<double> details = detail_growth(fields_, std::ssize(start));
    const double finest = start[0].nugget > 0 ? start[0].nugget : 0.3;
    return fit(1, 0.5, [&](double x, std::size_t level) {
      return Process{start[level].length, std::min(finest * std::exp(x) / details[level], 0.99)};
    });
  }

 private:
  /// `process_at(x, level)` must make z rougher as x rises.
  template <class ProcessAt>
  double fit(std::int64_t lag, double slope, ProcessAt process_at) {
    std::vector<Process>& processes = result_->processes;
    const auto move_to = [&](double x) {
      for (std::size_t i = 0; i < processes.size(); ++i) processes[i] = process_at(x, i);
    };
    const auto error = [&](double x) {
      move_to(x);
      std::vector<Image> volumes =
          pilot_->volumes({.temperature = result_->temperature}, processes, 2 * lag + 1, voxels_);
      for (Image& volume : volumes) volume = apply_tone(volume, curves_, images_->type);
      return log_ratio(variogram(volumes, {.z = lag}, images_->deviations()),
                       in_plane_variogram(volumes, lag, images_->deviations()));
    };
    const auto [root, remainder] = find_root(error, slope, 2);
    move_to(root);
    return remainder;
  }

  Pilot* pilot_;
  const ImageStatistics* images_;
  Calibration* result_;
  std::int64_t voxels_;
  Image fields_;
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
  const double length = model.images.correlation_length;
  Calibration& result = model.calibration;
  result = {.processes = {}, .pilot_voxels = voxels / 6, .tones = {}};
  for (std::int64_t level = 0; level < model.settings.architecture.levels; ++level) {
    result.processes.push_back({.length = length / 2 * std::pow(length_growth, level)});
  }
  Pilot pilot(flow, model, voxels, monitor);
  const bool two_valued = model.images.is_two_valued();
  Calibrator calibrator(pilot, model, voxels / (two_valued ? 14 : 28));
  // Further from 1, shapes suffer more than roughness gains. In gray they do so at once, because
  // matching the histogram gives back the contrast that the temperature changed.
  const double roughness = calibrator.fit_temperature(two_valued ? 1.25 : 1);
  if (!two_valued) {
    for (int round = 0; round < 2; ++round) {
      calibrator.fit_nuggets();
      calibrator.fit_lengths(std::lround(std::clamp(length / 2, 2.0, 8.0)));
    }
  }
  const double anisotropy = two_valued ? calibrator.fit_lengths(1) : calibrator.fit_nuggets();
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
