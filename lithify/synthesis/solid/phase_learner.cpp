// Pictures are hard masks, so a change of the weights acts only by turning over the pixels whose
// field is near its level. The gradient is the sum over those of what turning each would gain.

#include <utility>

#include "lithify/core/parallel.h"
#include "lithify/synthesis/solid/learner.h"

namespace lithify::solid {
namespace {

using networks::Matrix;

/// The finest noise starts faint, so that outlines are smooth until the images ask for more.
/// Between grains, coarse noise can close throats at random, which sections hardly show.
std::vector<float> input_gains(Start start) {
  std::vector<float> gains(input::for_phases, 1);
  gains[input::grains + GrainField::label] = gains[input::fine_grains + GrainField::label] = 0.5F;
  gains[input::white] = 0.4F;
  if (start == Start::between_grains) {
    std::fill_n(&gains[input::coarse_noise], input::coarse_noise_steps.size(), 0);
  }
  return gains;
}

struct EdgePixel {
  std::int32_t y, x;
  std::int32_t field;
  float offset;  ///< Of the field from its level, from -1 to 1.
  float gain;    ///< In the loss, if it turned on.

  float weight() const { return 1 - std::abs(offset); }
};

/// The line through the gains by offset. Shifting or scaling a field changes nothing once it is
/// levelled, so that part of the gains is no gradient.
struct Trend {
  void add(const EdgePixel& pixel) {
    const double weight = pixel.weight();
    weights += weight;
    offsets += weight * pixel.offset;
    squares += weight * pixel.offset * pixel.offset;
    gains += weight * pixel.gain;
    products += weight * pixel.offset * pixel.gain;
  }
  double at(float offset) const {
    const double slope =
        (products - offsets * gains / weights) / (squares - offsets * offsets / weights + 1e-9);
    return gains / weights + slope * (offset - offsets / weights);
  }
  double weights = 1e-9, offsets = 0, squares = 0, gains = 0, products = 0;
};

class PhaseLearner : public Learner {
 public:
  PhaseLearner(std::span<const Objective> objectives, const Recipe& recipe, Start start,
               bool stretches, RandomKey key)
      : Learner(objectives, recipe, phase_network_size(recipe), input_gains(start), 12, key),
        stretches_(stretches),
        has_one_view_(objectives.size() == 1) {
    const auto direct = [&](std::int64_t field, std::int64_t plane) -> float& {
      return weights_[Perceptron::direct_index(size_, field, plane)];
    };
    if (start == Start::between_grains) {
      direct(0, input::grains) = 1;
      direct(0, input::grains + 1) = -0.3F;
      direct(0, input::grains + 2) = -0.6F;
    }
    if (start == Start::in_grains) direct(0, input::grains) = -1;
    if (start == Start::whole_grains) direct(0, input::grains + GrainField::label) = 2;
    if (start == Start::smooth) direct(0, input::coarse_noise + 1) = 1.5F;
    // Further phases start as minerals: some of the grains, from either end of their labels.
    for (std::int64_t field = 1; field < recipe.field_count(); ++field) {
      direct(field, input::noise + 4 + field % 2) = 0.2F;
      direct(field, (field % 4 < 2 ? input::grains : input::fine_grains) + GrainField::label) =
          field % 2 == 0 ? 1 : -1;
    }
  }

 protected:
  void paint(const Perceptron& network, Canvas& canvas) const override {
    network.apply(canvas.inputs, canvas.fields);
  }

  void level(std::span<const Section> sections) override {
    FieldSample sample(recipe_.field_count(), std::ssize(sections), 500);
    for (std::int64_t i = 0; i < std::ssize(sections); ++i)
      sample.take(i, sections[i].canvas->fields);
    // Any wider, and pixels that would never turn bias the gradient.
    constexpr double band = 0.05;
    half_ranges_ = sample.set_levels(recipe_, band);
  }

  Picture picture_of(Canvas& canvas) const override {
    mark_phases(canvas.fields, recipe_, canvas.phases);
    const std::int64_t side = canvas.fields.width();
    const Eigen::Map<
        const Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>
        phases(canvas.phases.data(), side, side);
    Picture picture;
    for (std::int64_t k = 0; k < pictured_phases(recipe_); ++k)
      picture.emplace_back((phases == k).cast<float>());
    return picture;
  }

  std::vector<EdgePixel> edge_pixels(const Section& section) const {
    constexpr std::int32_t border = 2;
    const Canvas& canvas = *section.canvas;
    const std::int64_t side = canvas.fields.width();
    std::vector<EdgePixel> pixels;
    std::vector<std::uint8_t> otherwise;
    for (std::int32_t k = 0; k < recipe_.field_count(); ++k) {
      mark_phases(canvas.fields, recipe_, otherwise, k + 1);
      const auto level = static_cast<float>(recipe_.phases[k].level);
      const float half_range = half_ranges_[k];
      for (std::int32_t y = border; y < side - border; ++y) {
        const float* const field = canvas.fields.row(k, y);
        for (std::int32_t x = border; x < side - border; ++x) {
          if (!(std::abs(field[x] - level) < half_range) ||
              std::cmp_less(canvas.phases[y * side + x], k))
            continue;
          const std::size_t other = otherwise[y * side + x];
          const float lost = other < section.slopes.size() ? section.slopes[other](y, x) : 0;
          pixels.push_back(
              {y, x, k, (field[x] - level) / half_range, section.slopes[k](y, x) - lost});
        }
      }
    }
    return pixels;
  }

  std::vector<Perceptron::Weights> gradients(const Perceptron& network,
                                             std::span<Section> sections) const override {
    std::vector<std::vector<EdgePixel>> edges(sections.size());
    parallel_for(std::ssize(sections),
                 [&](std::int64_t i) { edges[i] = edge_pixels(sections[i]); });
    std::vector<Trend> trends(recipe_.field_count());
    for (const auto& pixels : edges) {
      for (const EdgePixel& pixel : pixels) trends[pixel.field].add(pixel);
    }
    std::vector<Perceptron::Weights> parts(sections.size(), Perceptron::Weights(weights_.size()));
    parallel_for(std::ssize(sections), [&](std::int64_t i) {
      if (edges[i].empty()) return;
      const std::int64_t columns = 16 * divide_up(std::ssize(edges[i]), 16);
      Matrix inputs(input::for_phases, columns);
      Matrix slopes(recipe_.field_count(), columns);
      const Patch& all = sections[i].canvas->inputs;
      for (std::size_t j = 0; j < edges[i].size(); ++j) {
        const EdgePixel& pixel = edges[i][j];
        for (std::int64_t plane = 0; plane < input::for_phases; ++plane)
          inputs.row(plane)[j] = all.row(plane, pixel.y)[pixel.x];
        slopes.row(pixel.field)[j] = static_cast<float>(
            pixel.weight() * (pixel.gain - trends[pixel.field].at(pixel.offset)) /
            half_ranges_[pixel.field]);
      }
      network.add_gradient(inputs, slopes, parts[i]);
    });
    return parts;
  }

  /// Stretches the fields along whichever axis of a view has too many changes.
  void adjust_scales(const Objective& objective, const Eigen::VectorXf& error,
                     double rate) override {
    if (!stretches_) return;
    const auto [name, normal, down, across] = axes_of(objective.plane());
    const double excess =
        objective.excess_change(error, false) - objective.excess_change(error, true);
    if (!std::isfinite(excess)) return;  // This view lacks the first phase.
    const double factor = std::exp(0.3 * rate * std::clamp(excess, -0.5, 0.5));
    Spacing& stretch = recipe_.scales.stretch;
    along(stretch, down) = std::clamp(along(stretch, down) * factor, 0.1, 10.0);
    along(stretch, across) = std::clamp(along(stretch, across) / factor, 0.1, 10.0);
    // A section of layered rock is cut across its layers.
    if (has_one_view_)
      along(stretch, normal) = std::max(along(stretch, down), along(stretch, across));
  }

 private:
  bool stretches_;
  bool has_one_view_;
  std::vector<float> half_ranges_;
};

}  // namespace

std::unique_ptr<Learner> phase_learner(std::span<const Objective> objectives, const Recipe& recipe,
                                       Start start, bool stretches, RandomKey key) {
  return std::make_unique<PhaseLearner>(objectives, recipe, start, stretches, key);
}

}  // namespace lithify::solid
