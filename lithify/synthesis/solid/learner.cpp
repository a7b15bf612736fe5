#include "lithify/synthesis/solid/learner.h"

#include "lithify/core/parallel.h"

namespace lithify::solid {
namespace {

enum Stream { initial, training, judging };

}  // namespace

Learner::Learner(std::span<const Objective> objectives, Recipe recipe, const Perceptron::Size& size,
                 std::span<const float> gains, std::int64_t batch, RandomKey key)
    : recipe_(std::move(recipe)),
      size_(size),
      objectives_(objectives),
      batch_(divide_up(batch, std::ssize(objectives))),
      key_(key) {
  std::tie(weights_, usual_sizes_) = Perceptron::initial_weights(size, gains, key[initial]);
  means_ = squares_ = Perceptron::Weights(weights_.size());
  for (const Objective& objective : objectives) {
    pools_.emplace_back(recipe_, objective.plane(), objective.side(),
                        key[training][std::ssize(pools_)]);
    errors_.emplace_back(Eigen::VectorXf::Zero(objective.descriptor().size()));
    prices_.emplace_back(Eigen::VectorXf::Zero(objective.descriptor().planes()));
  }
}

double Learner::step(double rate) {
  const Perceptron network(size_, weights_);
  const std::int64_t views = std::ssize(objectives_);
  std::vector<Section> sections;
  sections.reserve(views * batch_);
  for (std::int64_t i = 0; i < views * batch_; ++i)
    sections.push_back({&pools_[i % views].pick(steps_, i / views)});
  parallel_for(std::ssize(sections), [&](std::int64_t i) {
    if (i < std::max<std::int64_t>(views, 2))
      pools_[i % views].renew(steps_, i / views, recipe_.scales);
    paint(network, *sections[i].canvas);
  });
  level(sections);

  std::vector<Eigen::VectorXf> weights(views);
  for (std::int64_t view = 0; view < views; ++view)
    weights[view] = objectives_[view].weights_for(errors_[view], prices_[view]);
  std::vector<Eigen::VectorXf> descriptions(sections.size());
  parallel_for(std::ssize(sections), [&](std::int64_t i) {
    descriptions[i] = objectives_[i % views].descriptor().describe(
        picture_of(*sections[i].canvas), &weights[i % views], &sections[i].slopes);
  });
  descend(gradients(network, sections), rate);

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
  return mismatch;
}

/// Adam (Kingma and Ba, 2015), with steps in proportion to each weight's usual size.
void Learner::descend(const std::vector<Perceptron::Weights>& gradients, double rate) {
  constexpr float momentum = 0.5F;
  constexpr float memory = 0.99F;
  ++steps_;
  const auto pace = static_cast<float>(rate * std::sqrt(1 - std::pow(memory, steps_)));
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    float gradient = 0;
    for (const Perceptron::Weights& part : gradients) gradient += part[i];
    means_[i] = std::lerp(gradient, means_[i], momentum);
    squares_[i] = std::lerp(gradient * gradient, squares_[i], memory);
    weights_[i] -= pace * usual_sizes_[i] * means_[i] / (std::sqrt(squares_[i]) + 1e-12F);
  }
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
  const auto [z, y, x] = recipe_.scales.stretch;
  return {
      {"network", {{std::ssize(weights_)}, weights_}},
      {"stretch", {{3}, {static_cast<float>(z), static_cast<float>(y), static_cast<float>(x)}}}};
}

void Learner::restore(const Tensors& weights) {
  weights_ = weights.at("network").values;
  const std::vector<float>& stretch = weights.at("stretch").values;
  recipe_.scales.stretch = {stretch[0], stretch[1], stretch[2]};
  std::ranges::fill(means_, 0.0F);
  for (float& square : squares_) square = std::isfinite(square) ? square : 0;
  for (Eigen::VectorXf& error : errors_) error.setZero();
  for (Eigen::VectorXf& prices : prices_) prices.setZero();
}

}  // namespace lithify::solid
