#include "lithify/synthesis/solid/learner.h"

#include "lithify/core/parallel.h"

namespace lithify::solid {
namespace {

enum Stream { initial, training, judging };

std::array<float, 3> floats_of(const Spacing& stretch) {
  return {static_cast<float>(stretch.z), static_cast<float>(stretch.y),
          static_cast<float>(stretch.x)};
}

Spacing stretch_of(std::span<const float> floats) { return {floats[0], floats[1], floats[2]}; }

}  // namespace

Learner::Learner(std::span<const Objective> objectives, Recipe recipe, const Perceptron::Size& size,
                 std::span<const float> gains, std::int64_t batch, RandomKey key)
    : Learner(objectives, std::move(recipe), size,
              Perceptron::initial_weights(size, gains, key[initial]), batch, key) {}

Learner::Learner(std::span<const Objective> objectives, Recipe recipe, const Perceptron::Size& size,
                 std::pair<Perceptron::Weights, Perceptron::Weights> weights_and_sizes,
                 std::int64_t batch, RandomKey key)
    : recipe_(std::move(recipe)),
      size_(size),
      weights_(std::move(weights_and_sizes.first)),
      objectives_(objectives),
      batch_(divide_up(batch, std::ssize(objectives))),
      key_(key),
      optimiser_(size, weights_and_sizes.second) {
  for (const Objective& objective : objectives) {
    pools_.emplace_back(recipe_, objective.plane(), objective.side(),
                        key[training][std::ssize(pools_)]);
    errors_.emplace_back(Eigen::VectorXf::Zero(objective.descriptor().size()));
    prices_.emplace_back(Eigen::VectorXf::Zero(objective.descriptor().planes()));
  }
}

void Learner::renew_pools(std::int64_t step) {
  const bool begins_round = step % SectionPool::steps_per_round == 0;
  if (begins_round) pools_stretch_ = floats_of(recipe_.scales.stretch);
  if (std::exchange(pools_are_drawn_, true) && !begins_round) return;
  Recipe drawn = recipe_;
  drawn.scales.stretch = stretch_of(pools_stretch_);
  for (SectionPool& pool : pools_) pool.renew(step, drawn);
}

double Learner::step(std::int64_t number, double rate) {
  renew_pools(number);
  const Perceptron network(size_, weights_);
  const std::int64_t views = std::ssize(objectives_);
  std::vector<Section> sections;
  sections.reserve(views * batch_);
  for (std::int64_t i = 0; i < views * batch_; ++i)
    sections.push_back({&pools_[i % views].pick(number, i / views)});
  parallel_for(std::ssize(sections), [&](std::int64_t i) { paint(network, *sections[i].canvas); });
  level(sections);

  std::vector<Eigen::VectorXf> weights(views);
  for (std::int64_t view = 0; view < views; ++view)
    weights[view] = objectives_[view].weights_for(errors_[view], prices_[view]);
  std::vector<Eigen::VectorXf> descriptions(sections.size());
  parallel_for(std::ssize(sections), [&](std::int64_t i) {
    descriptions[i] = objectives_[i % views].descriptor().describe(
        picture_of(*sections[i].canvas), &weights[i % views], &sections[i].slopes);
  });
  Perceptron::Weights gradient(weights_.size());
  for (const Perceptron::Weights& part : gradients(network, sections))
    std::ranges::transform(gradient, part, gradient.begin(), std::plus());
  optimiser_.descend(gradient, rate, weights_);

  constexpr float newest_share = 0.2F;
  double mismatch = 0;
  for (std::int64_t view = 0; view < views; ++view) {
    Eigen::VectorXf sum = descriptions[view];
    for (std::int64_t i = 1; i < batch_; ++i) sum += descriptions[i * views + view];
    const Eigen::VectorXf error = objectives_[view].error_of(sum / batch_);
    errors_[view] += newest_share * (error - errors_[view]);
    // A Lagrange multiplier: the mismatch alone would trade some of the surface area away.
    prices_[view] = (prices_[view] + 0.4F * objectives_[view].surface_errors(error).cwiseMin(0.2F))
                        .cwiseMin(50)
                        .cwiseMax(-50);
    adjust_scales(objectives_[view], error, rate);
    mismatch += objectives_[view].mismatch(errors_[view]) / error.size() / views;
  }
  recipe_.scales.stretch = stretch_of(floats_of(recipe_.scales.stretch));  // As it is saved.
  return mismatch;
}

Fit Learner::fit(std::int64_t count) {
  const Perceptron network(size_, weights_);
  constexpr std::int64_t group = 48;  // Levelled together.
  const std::int64_t groups = 2 * divide_up(count, 2 * group * std::ssize(objectives_));
  Fit fit;
  for (const Objective& objective : objectives_) {
    std::vector<Canvas> canvases(group, Canvas(recipe_, objective.side(), objective.side()));
    std::vector<Section> sections;
    sections.reserve(group);
    for (Canvas& canvas : canvases) sections.push_back({&canvas});
    Eigen::MatrixXf errors(objective.descriptor().size(), groups);
    for (std::int64_t g = 0; g < groups; ++g) {
      for_sections(recipe_, objective.plane(), objective.side(), group, key_[judging][g],
                   [&](std::int64_t i, Canvas& canvas) {
                     paint(network, canvas);
                     std::swap(canvas, canvases[i]);
                   });
      level(sections);
      Eigen::MatrixXf descriptions(errors.rows(), group);
      parallel_for(group, [&](std::int64_t i) {
        descriptions.col(i) = objective.descriptor().describe(picture_of(canvases[i]));
      });
      errors.col(g) = objective.error_of(descriptions.rowwise().mean());
    }
    // Only products of different groups, whose chance errors are independent.
    double own = 0;
    for (std::int64_t g = 0; g < groups; ++g) own += objective.mismatch(errors.col(g));
    const double mismatch =
        (objective.mismatch(errors.rowwise().sum()) - own) / (groups * (groups - 1));
    fit.mismatch += std::max(mismatch, 0.0) / errors.rows() / objectives_.size();
    fit.surface_error = std::max<double>(
        fit.surface_error, objective.surface_errors(errors.rowwise().mean()).cwiseAbs().maxCoeff());
    fit.variogram_error =
        std::max(fit.variogram_error, objective.variogram_error(errors.rowwise().mean()));
  }
  return fit;
}

Tensors Learner::weights() const {
  const std::array stretch = floats_of(recipe_.scales.stretch);
  return {{"network", {{std::ssize(weights_)}, weights_}},
          {"stretch", {{3}, {stretch.begin(), stretch.end()}}}};
}

void Learner::restore(const Tensors& weights) {
  weights_ = weights.at("network").values;
  recipe_.scales.stretch = stretch_of(weights.at("stretch").values);
  optimiser_.forget_history();
  for (Eigen::VectorXf& error : errors_) error.setZero();
  for (Eigen::VectorXf& prices : prices_) prices.setZero();
}

std::vector<std::span<float>> Learner::history() {
  std::vector<std::span<float>> parts = optimiser_.history();
  parts.emplace_back(pools_stretch_);
  for (Eigen::VectorXf& error : errors_) parts.emplace_back(error.data(), error.size());
  for (Eigen::VectorXf& prices : prices_) parts.emplace_back(prices.data(), prices.size());
  return parts;
}

Tensors Learner::state() {
  Tensors tensors = weights();
  for (const std::span<float> part : history()) {
    const std::string name = std::to_string(tensors.size());
    tensors[name] = {{std::ssize(part)}, {part.begin(), part.end()}};
  }
  return tensors;
}

void Learner::resume(const Tensors& state) {
  restore(state);
  std::size_t next = weights().size();
  for (const std::span<float> part : history()) {
    const std::vector<float>& saved = state.at(std::to_string(next++)).values;
    if (saved.size() != part.size()) throw InputError("the checkpoint does not fit this training");
    std::ranges::copy(saved, part.begin());
  }
}

}  // namespace lithify::solid
