#include "lithify/cluster/pca.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

#include "lithify/core/parallel.h"

namespace lithify {
namespace {

constexpr std::int64_t chunk_size = 4096;

/// A point a column, less the mean.
Eigen::MatrixXd centred(const Points& points, Range range, const std::vector<double>& mean) {
  return Eigen::MatrixXd::Map(points[range.begin].data(), points.dimensions, range.size())
             .colwise() -
         Eigen::VectorXd::Map(mean.data(), points.dimensions);
}

}  // namespace

Pca fit_pca(const Points& points) {
  const std::int64_t dimensions = points.dimensions;
  Pca pca{centres_of(points, Labels(points.size()), 1).values, {.dimensions = dimensions}, {}};
  Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(dimensions, dimensions);
  for (std::int64_t begin = 0; begin < points.size(); begin += chunk_size) {
    const Range chunk{begin, std::min(points.size(), begin + chunk_size)};
    const Eigen::MatrixXd offsets = centred(points, chunk, pca.mean);
    const Eigen::MatrixXd weighted =
        offsets * Eigen::VectorXd::Map(&points.weights[begin], chunk.size()).asDiagonal();
    scatter.noalias() += weighted * offsets.transpose();
  }

  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scatter);
  for (std::int64_t i = dimensions - 1; i >= 0; --i) {
    Eigen::VectorXd axis = solver.eigenvectors().col(i);
    if (axis.maxCoeff() < -axis.minCoeff()) axis = -axis;
    pca.axes.push_back(std::span(axis.data(), dimensions));
    const double variance = solver.eigenvalues()[i];
    pca.variance_shares.push_back(variance > 0 ? variance / scatter.trace() : 0);
  }
  return pca;
}

Points project(const Points& points, const Pca& pca, std::int64_t components) {
  Points result{components, std::vector<double>(components * points.size()), points.weights};
  const Eigen::MatrixXd axes =
      Eigen::MatrixXd::Map(pca.axes.values.data(), points.dimensions, components).transpose();
  const auto rotate = [&](Range chunk) {
    Eigen::MatrixXd::Map(result[chunk.begin].data(), components, chunk.size()).noalias() =
        axes * centred(points, chunk, pca.mean);
  };
  parallel_blocks(points.size(), rotate, chunk_size);
  return result;
}

}  // namespace lithify
