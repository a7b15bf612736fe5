#pragma once

#include <memory>

#include "lithify/synthesis/solid/objective.h"
#include "lithify/synthesis/solid/optimiser.h"
#include "lithify/synthesis/solid/sections.h"

namespace lithify::solid {

/// Fits one network so that the mean description of its sections nears each objective's.
///
/// A step weighs the description by the error of the steps before it. With its own error it would
/// also lower the variance between sections, and so make the rock too even.
class Learner {
 public:
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  /// Returns the mismatch of the latest steps.
  double step(std::int64_t number, double rate);

  /// Of about `count` new sections, the same ones each time, without the share that is due to their
  /// chance.
  Fit fit(std::int64_t count);

  /// The network's weights and the stretch of the fields.
  Tensors weights() const;
  void restore(const Tensors& weights);

  /// Those and all else that later steps depend on.
  Tensors state();
  void resume(const Tensors& state);

  const Recipe& recipe() const { return recipe_; }
  const Perceptron::Weights& network() const { return weights_; }

 protected:
  /// One section of a batch.
  struct Section {
    Canvas* canvas;
    Picture slopes{};  ///< Of the loss, by each plane of its picture.
  };

  /// The objectives must outlive this.
  Learner(std::span<const Objective> objectives, Recipe recipe, const Perceptron::Size& size,
          std::span<const float> gains, std::int64_t batch, RandomKey key);

  /// Runs the networks on one section. Threads call it for different ones at once.
  virtual void paint(const Perceptron& network, Canvas& canvas) const = 0;

  /// Sets what turns the outputs into a picture, so that these sections have the real histogram.
  virtual void level(std::span<const Section> sections) = 0;

  virtual Picture picture_of(Canvas& canvas) const = 0;

  /// For each section, its part of the gradient.
  virtual std::vector<Perceptron::Weights> gradients(const Perceptron& network,
                                                     std::span<Section> sections) const = 0;

  /// Told of each step's error in each objective's description.
  virtual void adjust_scales(const Objective& /*objective*/, const Eigen::VectorXf& /*error*/,
                             double /*rate*/) {}

  Recipe recipe_;
  Perceptron::Size size_;
  Perceptron::Weights weights_;

 private:
  Learner(std::span<const Objective> objectives, Recipe recipe, const Perceptron::Size& size,
          std::pair<Perceptron::Weights, Perceptron::Weights> weights_and_sizes, std::int64_t batch,
          RandomKey key);

  void renew_pools(std::int64_t step);
  std::vector<std::span<float>> history();

  std::span<const Objective> objectives_;
  std::int64_t batch_;
  RandomKey key_;
  std::vector<SectionPool> pools_;
  std::vector<Eigen::VectorXf> errors_, prices_;
  Optimiser optimiser_;
  std::array<float, 3> pools_stretch_{};  ///< As it was when their round began.
  bool pools_are_drawn_ = false;
};

/// How many phases have a plane in a picture. Of two, the second tells nothing more.
inline std::int64_t pictured_phases(const Recipe& recipe) {
  return recipe.phases.size() == 2 ? 1 : std::ssize(recipe.phases);
}

/// Where the first phase lies before training: in the pores of the pack, in the
/// middle of every grain, in some grains as a mineral does, or in blobs of smooth noise.
enum class Start { between_grains, in_grains, whole_grains, smooth };

/// Learns where each phase lies.
std::unique_ptr<Learner> phase_learner(std::span<const Objective> objectives, const Recipe& recipe,
                                       Start start, bool stretches, RandomKey key);

/// Learns the shades within phases that `network` already gives.
std::unique_ptr<Learner> shade_learner(
    std::span<const Objective> objectives, const Recipe& recipe, const Perceptron::Weights& network,
    const std::vector<std::vector<ChannelStatistics>>& values_by_phase,
    const ImageStatistics& statistics, RandomKey key);

}  // namespace lithify::solid
