#include "lithify/synthesis/rockflow/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "lithify/measure/variogram.h"
#include "lithify/synthesis/rockflow/pilot.h"
#include "lithify/synthesis/rockflow/sampling.h"

namespace lithify::rockflow {
namespace {

using Vector = std::vector<double>;

/// Each level's length over that of the finer one, unless the rock says otherwise.
constexpr double usual_growth = 1.3;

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

/// The x within ±1 that minimises |residuals + sum of x[i] columns[i]|, by coordinate descent.
Vector least_squares(const std::vector<Vector>& columns, Vector residuals) {
  const auto dot = [](const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  Vector x(columns.size());
  for (std::size_t sweep = 0; sweep < 10'000 * x.size(); ++sweep) {
    const std::size_t i = sweep % x.size();
    const double wanted = -dot(columns[i], residuals) / (dot(columns[i], columns[i]) + 1e-9);
    const double change = std::clamp(x[i] + wanted, -1.0, 1.0) - x[i];
    x[i] += change;
    for (std::size_t j = 0; j < residuals.size(); ++j) residuals[j] += change * columns[i][j];
  }
  return x;
}

class Calibrator {
 public:
  Calibrator(Pilot& pilot, Model& model)
      : pilot_(&pilot), images_(&model.images), result_(&model.calibration) {}

  /// Returns the logarithm of the roughness over the training images'.
  double fit_temperature(std::int64_t voxels) {
    const auto error = [&](double log_temperature) {
      const Image fields = pilot_->fields({.temperature = std::exp(log_temperature)}, voxels);
      curves_ = match_histograms(fields, *images_);
      const std::array slices = {apply_tone(fields, curves_, images_->type)};
      return log_ratio(in_plane_variogram(slices, 1, images_->deviations()), images_->roughness);
    };
    // Further from 1, shapes suffer more than roughness gains.
    const auto [root, remainder] = find_root(error, 1, std::log(1.25));
    result_->temperature = std::exp(root);
    return remainder;
  }

  /// Scales all lengths alike to match the variogram between neighbours. Returns the logarithm of
  /// that along z over that in the plane.
  double fit_common_scale(std::int64_t voxels) {
    const auto scaled = [&](double log_factor) {
      return stretched(Vector(result_->lengths.size(), log_factor));
    };
    const auto error = [&](double shrink) { return anisotropy(scaled(-shrink), {1}, voxels)[0]; };
    const auto [root, remainder] = find_root(error, 1.2, 2.5);
    result_->lengths = scaled(-root);
    return remainder;
  }

  /// One Gauss-Newton step on each level's length, to match the variogram at longer lags too.
  void refine_lengths(std::int64_t voxels) {
    constexpr double nudge = 0.25;
    const Vector here = residuals(result_->lengths, voxels);
    std::vector<Vector> slopes;
    for (std::size_t level = 0; level < result_->lengths.size(); ++level) {
      Vector change(result_->lengths.size());
      change[level] = nudge;
      Vector& slope = slopes.emplace_back(residuals(stretched(change), voxels));
      for (std::size_t i = 0; i < here.size(); ++i) slope[i] = (slope[i] - here[i]) / nudge;
    }
    result_->lengths = stretched(least_squares(slopes, here));
  }

 private:
  Vector stretched(Vector log_factors) const {
    for (std::size_t i = 0; i < log_factors.size(); ++i) {
      log_factors[i] = std::clamp(result_->lengths[i] * std::exp(log_factors[i]), 0.2, 100.0);
    }
    return log_factors;
  }

  /// At each lag, the logarithm of the variogram along z over that in the plane.
  Vector anisotropy(const Vector& lengths, const std::vector<std::int64_t>& lags,
                    std::int64_t voxels) {
    std::vector<Image> volumes = pilot_->volumes({.temperature = result_->temperature}, lengths,
                                                 2 * lags.back() + 2, voxels);
    for (Image& volume : volumes) volume = apply_tone(volume, curves_, images_->type);
    const Vector deviations = images_->deviations();
    Vector ratios(lags.size());
    std::ranges::transform(lags, ratios.begin(), [&](std::int64_t lag) {
      return log_ratio(variogram(volumes, {.z = lag}, deviations),
                       in_plane_variogram(volumes, lag, deviations));
    });
    return ratios;
  }

  /// The lags alone leave the lengths ill-determined, so a weak pull keeps their growth usual.
  Vector residuals(const Vector& lengths, std::int64_t voxels) {
    Vector all = anisotropy(lengths, {1, 2, 4, 8, 16}, voxels);
    all[0] *= 3;
    for (std::size_t i = 1; i < lengths.size(); ++i) {
      all.push_back(0.06 * std::log(lengths[i] / lengths[i - 1] / usual_growth));
    }
    return all;
  }

  Pilot* pilot_;
  const ImageStatistics* images_;
  Calibration* result_;
  std::vector<ToneCurve> curves_;
};

}  // namespace

void calibrate(const Flow& flow, Model& model, std::int64_t voxels, const Monitor& monitor) {
  Calibration& result = model.calibration;
  result = {.lengths = {}, .pilot_voxels = voxels / 6, .tones = {}};
  for (std::int64_t level = 0; level < model.settings.architecture.levels; ++level) {
    result.lengths.push_back(model.images.correlation_length / 2 * std::pow(usual_growth, level));
  }
  Pilot pilot(flow, model, voxels, monitor);
  Calibrator calibrator(pilot, model);
  const double roughness = calibrator.fit_temperature(voxels / 24);
  // On less, the longer lags are mostly sampling noise.
  if (voxels >= 20'000'000) {
    calibrator.fit_common_scale(voxels / 200);
    for (int round = 0; round < 3; ++round) calibrator.refine_lengths(voxels / 48);
  }
  const double anisotropy = calibrator.fit_common_scale(voxels / 32);
  for (const Preset preset : {Preset::compact, Preset::paper}) {
    const Sampling sampling = choose_sampling(model, {.preset = preset});
    // A porosity to a percent takes hundreds of slices; Otsu's threshold, only a few.
    const std::int64_t share = sampling.tone == Tone::otsu ? 48 : 3;
    result.tones.push_back({sampling, pilot.fit_tone(sampling, voxels / share)});
  }
  monitor.report({"Calibrating", 1});

  if (std::abs(roughness) > 0.15) {
    monitor.note(std::format(
        "the model is poor: its slices are {:.2f} times as rough as the images. Train it longer",
        std::exp(roughness)));
  }
  if (std::abs(anisotropy) > 0.15) {
    monitor.note(
        std::format("the model is poor: its volumes are {:.2f} times as rough along z as across",
                    std::exp(anisotropy)));
  }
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
