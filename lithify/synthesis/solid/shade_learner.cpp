// Within each phase, shades are mapped by rank to the real values, so the histogram is right from
// the first step and only the arrangement is learnt.

#include <array>

#include "lithify/core/parallel.h"
#include "lithify/synthesis/solid/learner.h"

namespace lithify::solid {
namespace {

constexpr int bins = 32;
using Knots = std::array<float, bins + 1>;

double fraction_at(int knot) { return std::clamp(static_cast<double>(knot) / bins, 0.002, 0.998); }

/// From one output of the network to standardised values, in straight pieces of equal share.
struct RankMap {
  int bin_of(float shade) const {
    int bin = 0;
    for (int step = bins / 2; step > 0; step /= 2) bin += shade >= shades[bin + step] ? step : 0;
    return bin;
  }
  float value_of(float shade) const {
    const int bin = bin_of(shade);
    const float part = (shade - shades[bin]) / (shades[bin + 1] - shades[bin] + 1e-9F);
    return values[bin] + std::clamp(part, 0.0F, 1.0F) * (values[bin + 1] - values[bin]);
  }
  /// Over the neighbouring bins too, since one bin's is noisy.
  float slope_in(int bin) const {
    const int low = std::max(bin - 2, 0);
    const int high = std::min(bin + 3, bins);
    return (values[high] - values[low]) / (shades[high] - shades[low] + 1e-6F);
  }

  Knots shades{};
  Knots values{};
};

Knots standardised_quantiles(const ChannelStatistics& in_phase, const ChannelStatistics& overall) {
  Knots knots{};
  std::size_t level = 0;
  double below = in_phase.shares.front();
  for (int knot = 0; knot <= bins; ++knot) {
    while (below < fraction_at(knot) && level + 1 < in_phase.levels.size())
      below += in_phase.shares[++level];
    knots[knot] = static_cast<float>((in_phase.levels[level] - overall.mean) / overall.deviation);
  }
  return knots;
}

class ShadeLearner : public Learner {
 public:
  ShadeLearner(std::span<const Objective> objectives, const Recipe& recipe,
               const Perceptron::Weights& network,
               const std::vector<std::vector<ChannelStatistics>>& values_by_phase,
               const ImageStatistics& statistics, RandomKey key)
      : Learner(objectives, recipe, shade_network_size(recipe),
                std::vector<float>(shade_network_size(recipe).inputs, 1), 6, key),
        phases_(phase_network_size(recipe), network),
        channels_(recipe.channels()) {
    for (const auto& in_phase : values_by_phase) {
      for (std::int64_t c = 0; c < channels_; ++c) {
        weights_[Perceptron::direct_index(size_, std::ssize(maps_), input::more_white + c)] = 0.3F;
        maps_.push_back({.values = standardised_quantiles(in_phase[c], statistics.channels[c])});
      }
    }
  }

 protected:
  /// Calls `visit(output, channel, y, x, shade)` for every `stride`th pixel.
  template <class Visit>
  void for_shades(const Canvas& canvas, std::int64_t stride, Visit visit) const {
    if (!canvas.shades) return;
    const std::int64_t side = canvas.fields.width();
    for (std::int64_t y = 0; y < side; ++y) {
      for (std::int64_t x = 3 * y % stride; x < side; x += stride) {
        for (std::int64_t c = 0; c < channels_; ++c) {
          const std::int64_t output = canvas.phases[y * side + x] * channels_ + c;
          visit(output, c, y, x, canvas.shades->row(output, y)[x]);
        }
      }
    }
  }

  void paint(const Perceptron& network, Canvas& canvas) const override {
    phases_.apply(canvas.inputs, canvas.fields);
    mark_phases(canvas.fields, recipe_, canvas.phases);
    mark_edges(recipe_, canvas);
    if (canvas.shades) network.apply(canvas.inputs, *canvas.shades);
  }

  void level(std::span<const Section> sections) override {
    std::vector<std::vector<float>> shades(maps_.size());
    for (const Section& section : sections) {
      for_shades(*section.canvas, 7, [&](auto output, auto, auto, auto, float shade) {
        shades[output].push_back(shade);
      });
    }
    parallel_for(std::ssize(maps_), [&](std::int64_t output) {
      std::vector<float>& some = shades[output];
      std::ranges::sort(some);
      if (some.empty()) some.push_back(0);
      for (int knot = 0; knot <= bins; ++knot) {
        maps_[output].shades[knot] =
            some[static_cast<std::size_t>(fraction_at(knot) * some.size())];
      }
    });
  }

  Picture picture_of(Canvas& canvas) const override {
    Picture picture(channels_, Grid(canvas.fields.height(), canvas.fields.width()));
    for_shades(canvas, 1, [&](auto output, auto c, auto y, auto x, float shade) {
      picture[c](y, x) = maps_[output].value_of(shade);
    });
    return picture;
  }

  std::vector<Perceptron::Weights> gradients(const Perceptron& network,
                                             std::span<Section> sections) const override {
    // Moving all shades of a bin alike changes no rank, so their mean slope is no gradient.
    std::vector<std::array<std::array<double, 2>, bins>> sums(maps_.size());
    for (const Section& section : sections) {
      for_shades(*section.canvas, 1, [&](auto output, auto c, auto y, auto x, float shade) {
        auto& [sum, count] = sums[output][maps_[output].bin_of(shade)];
        sum += section.slopes[c](y, x);
        ++count;
      });
    }
    std::vector<Perceptron::Weights> parts(sections.size(), Perceptron::Weights(weights_.size()));
    parallel_for(std::ssize(sections), [&](std::int64_t i) {
      const Canvas& canvas = *sections[i].canvas;
      Patch slopes(size_.outputs, canvas.fields.height(), canvas.fields.width());
      for_shades(canvas, 1, [&](auto output, auto c, auto y, auto x, float shade) {
        const int bin = maps_[output].bin_of(shade);
        const auto [sum, count] = sums[output][bin];
        slopes.row(output, y)[x] = maps_[output].slope_in(bin) *
                                   (sections[i].slopes[c](y, x) - static_cast<float>(sum / count));
      });
      for (std::size_t strip = 0; strip < slopes.strips().size(); ++strip) {
        network.add_gradient(canvas.inputs.strips()[strip], slopes.strips()[strip], parts[i]);
      }
    });
    return parts;
  }

 private:
  Perceptron phases_;
  std::int64_t channels_;
  std::vector<RankMap> maps_;  ///< By output.
};

}  // namespace

std::unique_ptr<Learner> shade_learner(
    std::span<const Objective> objectives, const Recipe& recipe, const Perceptron::Weights& network,
    const std::vector<std::vector<ChannelStatistics>>& values_by_phase,
    const ImageStatistics& statistics, RandomKey key) {
  return std::make_unique<ShadeLearner>(objectives, recipe, network, values_by_phase, statistics,
                                        key);
}

}  // namespace lithify::solid
