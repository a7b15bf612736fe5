#include "lithify/synthesis/solid/objective.h"

#include <Eigen/Cholesky>

#include "lithify/core/monitored_blocks.h"
#include "lithify/core/stage.h"
#include "lithify/image/values.h"
#include "lithify/measure/variogram.h"

namespace lithify::solid {
namespace {

using Eigen::Index;

/// Added to the correlations' diagonal, so that no rare combination of means counts without limit.
constexpr double ridge = 0.02;
constexpr double relative_weight = 20;

std::int64_t patch_side(const std::vector<Image>& images) {
  std::int64_t side = 96;
  for (const Image& image : images) side = std::min({side, image.shape().y, image.shape().x});
  return side / 16 * 16;
}

Picture draw_picture(const PatchSampler& sampler, std::int64_t index) {
  const Image patch = sampler.draw(1, RandomKey(0)[index]);
  Picture picture;
  for (std::int64_t c = 0; c < patch.channels(); ++c) {
    picture.emplace_back(Eigen::Map<const Grid>(channel(patch, c).values<float>().data(),
                                                patch.shape().y, patch.shape().x));
  }
  return picture;
}

/// The descriptor's basic entries over the whole images. Patches see less of their borders.
Eigen::VectorXd whole_image_basics(const std::vector<Image>& images, const Descriptor& descriptor,
                                   bool transposes) {
  Eigen::VectorXd basics(descriptor.basic_size());
  Index next = 0;
  for (std::int64_t c = 0; c < descriptor.planes(); ++c) {
    std::vector<Image> planes;
    double sum = 0;
    double count = 0;
    for (const Image& image : images) {
      for (const float value : planes.emplace_back(channel(image, c)).values<float>()) sum += value;
      count += image.shape().size();
    }
    basics[next++] = sum / count;
    for (const int lag : descriptor.lags()) {
      const double down = 2 * variogram(planes, {.y = lag}, std::array{1.0});
      const double across = 2 * variogram(planes, {.x = lag}, std::array{1.0});
      basics[next++] = transposes ? (down + across) / 2 : down;
      basics[next++] = transposes ? (down + across) / 2 : across;
    }
  }
  return basics;
}

}  // namespace

Objective::Objective(const std::vector<Image>& images, Plane plane, Symmetries symmetries,
                     bool is_binary, std::int64_t real_patches, const Monitor& monitor)
    : plane_(plane),
      side_(patch_side(images)),
      descriptor_(images.front().channels(), side_, is_binary) {
  const PatchSampler sampler(images, side_, symmetries);
  std::vector<Picture> examples(64);
  for (std::int64_t i = 0; i < std::ssize(examples); ++i) examples[i] = draw_picture(sampler, i);
  descriptor_.adapt_to(examples);

  Eigen::MatrixXd descriptions(descriptor_.size(), real_patches);
  monitored_blocks(real_patches, 1, quiet(monitor), "", [&](Range one) {
    descriptions.col(one.begin) =
        descriptor_.describe(draw_picture(sampler, one.begin)).cast<double>();
  });
  Eigen::VectorXd mean = descriptions.rowwise().mean();
  descriptions.colwise() -= mean;
  Eigen::MatrixXd covariance = descriptions * descriptions.transpose() / real_patches;
  // A pattern that the images never show may still turn up in about one patch of ten.
  const Eigen::VectorXd variances = covariance.diagonal().array() + 0.1 / std::pow(side_, 4);
  covariance.diagonal() = variances;

  // The rest of the description follows the basics as it does from patch to patch.
  const Index basic = descriptor_.basic_size();
  const Eigen::VectorXd basics = whole_image_basics(images, descriptor_, symmetries.transpose);
  Eigen::MatrixXd among_basics = covariance.topLeftCorner(basic, basic);
  among_basics.diagonal() *= 1.001;
  mean += covariance.leftCols(basic) * among_basics.ldlt().solve(basics - mean.head(basic));
  mean.head(basic) = basics;
  target_ = mean.cast<float>();

  covariance.diagonal() += ridge * variances;
  Eigen::MatrixXd precision =
      covariance.ldlt().solve(Eigen::MatrixXd::Identity(mean.size(), mean.size()));
  const Index per_plane = basic / descriptor_.planes();
  is_difference_.setZero(basic);
  for (Index i = 0; i < basic; ++i) {
    if (i % per_plane == 0 || basics[i] == 0) continue;
    is_difference_[i] = 1;
    const double emphasis = i % per_plane <= 2 ? 10 : 1;  // Neighbours give the surface.
    precision(i, i) += relative_weight * emphasis / (basics[i] * basics[i]) / descriptor_.planes();
  }
  precision_ = precision.cast<float>();
}

Eigen::VectorXf Objective::weights_for(const Eigen::VectorXf& error,
                                       const Eigen::VectorXf& prices) const {
  Eigen::VectorXf weights = precision_ * error;
  weights /= std::sqrt(std::max(weights.dot(error), 0.0F)) + 0.1F;
  for (Index plane = 0; plane < prices.size(); ++plane) {
    const Index first = descriptor_.first_difference(plane);
    weights.segment<2>(first).array() += prices[plane] / (target_.segment<2>(first).sum() + 1e-6F);
  }
  return weights;
}

double Objective::variogram_error(const Eigen::VectorXf& error) const {
  const Index basic = descriptor_.basic_size();
  return std::sqrt((error.head(basic).array() / (target_.head(basic).array() + 1e-6F))
                       .square()
                       .matrix()
                       .dot(is_difference_) /
                   is_difference_.sum());
}

Eigen::VectorXf Objective::surface_errors(const Eigen::VectorXf& error) const {
  Eigen::VectorXf errors(descriptor_.planes());
  for (Index plane = 0; plane < errors.size(); ++plane) {
    const Index first = descriptor_.first_difference(plane);
    const float real = target_.segment<2>(first).sum();
    errors[plane] = real > 0 ? error.segment<2>(first).sum() / real : 0;
  }
  return errors;
}

double Objective::excess_change(const Eigen::VectorXf& error, bool across) const {
  constexpr int lags = 4;
  double sum = 0;
  for (int lag = 0; lag < lags; ++lag) {
    const Index i = 2 * lag + (across ? 2 : 1);
    sum += error[i] / std::max(target_[i], 1e-3F * target_[2 * lag + (across ? 1 : 2)]);
  }
  return sum / lags;
}

}  // namespace lithify::solid
