#include "lithify/synthesis/solid/descriptor.h"

#include <array>

#include "lithify/synthesis/solid/patterns.h"

namespace lithify::solid {
namespace {

using Eigen::Index;

/// Pairs of pixels `down` and `across` apart.
struct Pairs {
  Index down, across;

  template <class Plane>
  auto first(Plane& plane) const {
    return plane.topLeftCorner(plane.rows() - down, plane.cols() - across);
  }
  template <class Plane>
  auto second(Plane& plane) const {
    return plane.bottomRightCorner(plane.rows() - down, plane.cols() - across);
  }
  auto squares(const Grid& plane) const { return (first(plane) - second(plane)).square(); }

  /// Of their squared differences, each times its weight.
  template <class Weights>
  void add_slopes(const Grid& plane, const Weights& weights, bool is_binary, Grid& slopes) const {
    const float own = is_binary ? 0 : 2;
    const float midway = is_binary ? 1 : 0;
    first(slopes) += weights * (own * first(plane) + midway - 2 * second(plane));
    second(slopes) += weights * (own * second(plane) + midway - 2 * first(plane));
  }
};

constexpr std::array<Pairs, 2> neighbours{{{1, 0}, {0, 1}}};
constexpr std::array<float, 4> halving_filter{0.125F, 0.375F, 0.375F, 0.125F};

/// Halves the rows and transposes, so that twice makes a smaller copy.
Grid halve_rows(const Grid& plane) {
  Grid half(plane.rows() / 2 - 1, plane.cols());
  for (Index y = 0; y < half.rows(); ++y) {
    half.row(y) = halving_filter[0] * (plane.row(2 * y) + plane.row(2 * y + 3)) +
                  halving_filter[1] * (plane.row(2 * y + 1) + plane.row(2 * y + 2));
  }
  return half.transpose();
}

/// Its adjoint.
Grid spread_rows(const Grid& slopes, Index rows) {
  const Grid half = slopes.transpose();
  Grid plane = Grid::Zero(rows, half.cols());
  for (Index y = 0; y < half.rows(); ++y) {
    for (Index tap = 0; tap < 4; ++tap) plane.row(2 * y + tap) += halving_filter[tap] * half.row(y);
  }
  return plane;
}

/// Calls `visit(column of taps, the pixels that it holds)` for the 3 x 3 windows of a picture.
template <class Planes, class Visit>
void for_taps(Planes& picture, Eigen::MatrixXf& taps, Visit visit) {
  const Index side = picture.front().rows() - 2;
  for (Index tap = 0; tap < taps.cols(); ++tap) {
    visit(Eigen::Map<Grid>(taps.col(tap).data(), side, side),
          picture[tap / 9].block(tap % 9 / 3, tap % 3, side, side));
  }
}

Eigen::MatrixXf taps_of(const Picture& picture) {
  const Index side = picture.front().rows() - 2;
  Eigen::MatrixXf taps(side * side, 9 * picture.size());
  for_taps(picture, taps, [](auto column, const auto& pixels) { column = pixels; });
  return taps;
}

/// Mostly level, slope and curvature. A third also see the edges, which are the later planes.
Eigen::MatrixXf random_filters(Index planes, Index count, RandomKey key) {
  Eigen::MatrixXf filters(18 * planes, count);
  for (Index i = 0; i < count; ++i) {
    for (Index plane = 0; plane < 2 * planes; ++plane) {
      std::array<float, 15> random{};
      fill_normal(random, key[i][plane]);
      const bool is_own = plane % planes == i % planes;
      const float edge_gain = i / planes % 3 == 0 ? 3 : 0;
      const float gain = (plane < planes ? 1 : edge_gain) * (is_own ? 1 : 0.5F);
      for (int tap = 0; tap < 9; ++tap) {
        const auto [row, column] = std::div(tap, 3);
        const auto y = static_cast<float>(row - 1);
        const auto x = static_cast<float>(column - 1);
        const std::array shapes{0.2F,
                                0.25F * x,
                                0.25F * y,
                                0.5F * x * y,
                                0.5F * (x * x - y * y),
                                0.5F * (x * x + y * y) - 2.0F / 3};
        float value = 0.2F * random[6 + tap];
        for (int shape = 0; shape < 6; ++shape) value += random[shape] * shapes[shape];
        filters(9 * plane + tap, i) = gain * value;
      }
    }
  }
  return filters;
}

}  // namespace

Descriptor::Descriptor(std::int64_t planes, std::int64_t side, bool is_binary)
    : planes_(planes), is_binary_(is_binary) {
  for (const int lag : {1, 2, 3, 5, 8, 12, 17, 24, 34, 48}) {
    if (lag <= side / 2) lags_.push_back(lag);
  }
  const Index count = std::min<Index>(24 + 12 * planes, 96);
  for (Index left = side / 2 - 1; left >= 6; left = left / 2 - 1) {
    scales_.push_back(
        {random_filters(planes, count, RandomKey(0)[left]), Eigen::RowVectorXf::Zero(count)});
  }
}

std::int64_t Descriptor::patterned_planes() const {
  return is_binary_ ? std::min<std::int64_t>(planes_, 3) : 0;
}

std::int64_t Descriptor::size() const {
  return basic_size() + pattern_kinds * patterned_planes() +
         std::ssize(scales_) * scales_.front().filters.cols();
}

std::vector<Picture> Descriptor::pyramid_of(const Picture& picture) const {
  Picture finer = picture;
  for (const Grid& plane : picture) {
    Grid& edges = finer.emplace_back(Grid::Zero(plane.rows(), plane.cols()));
    for (const Pairs& pairs : neighbours) pairs.first(edges) += pairs.squares(plane);
  }
  std::vector<Picture> pyramid(scales_.size());
  for (Picture& level : pyramid) {
    for (Grid& plane : finer) plane = halve_rows(halve_rows(plane));
    level = finer;
  }
  return pyramid;
}

void Descriptor::adapt_to(const std::vector<Picture>& examples) {
  for (std::size_t level = 0; level < scales_.size(); ++level) {
    auto& [filters, thresholds] = scales_[level];
    Eigen::ArrayXf means = Eigen::ArrayXf::Zero(filters.cols());
    Eigen::ArrayXf squares = means;
    for (const Picture& example : examples) {
      const Eigen::ArrayXXf responses = taps_of(pyramid_of(example)[level]) * filters;
      means += responses.colwise().mean().transpose() / examples.size();
      squares += responses.square().colwise().mean().transpose() / examples.size();
    }
    Eigen::ArrayXf places(filters.cols());
    fill_uniform(std::span(places.data(), places.size()), RandomKey(1)[level]);
    thresholds = means + (squares - means.square()).max(0).sqrt() * (3.3F * places - 1);
  }
}

Eigen::VectorXf Descriptor::describe(const Picture& picture, const Eigen::VectorXf* weights,
                                     Picture* slopes) const {
  Eigen::VectorXf result(size());
  const Index side = picture.front().rows();
  if (slopes) slopes->assign(planes_, Grid::Zero(side, side));
  Index next = 0;
  for (Index plane = 0; plane < planes_; ++plane) {
    if (slopes) (*slopes)[plane] += (*weights)[next] / (side * side);
    result[next++] = picture[plane].mean();
    for (const int lag : lags_) {
      for (const Pairs& pairs : {Pairs{lag, 0}, Pairs{0, lag}}) {
        const auto count = static_cast<float>(side * (side - lag));
        if (slopes)
          pairs.add_slopes(picture[plane], (*weights)[next] / count, is_binary_, (*slopes)[plane]);
        result[next++] = pairs.squares(picture[plane]).rowwise().sum().sum() / count;
      }
    }
  }
  for (Index plane = 0; plane < patterned_planes(); ++plane, next += pattern_kinds) {
    count_patterns(
        picture[plane], std::span(&result[next], pattern_kinds),
        slopes ? std::span(weights->data() + next, pattern_kinds) : std::span<const float>(),
        slopes ? &(*slopes)[plane] : nullptr);
  }

  describe_scales(picture, weights, slopes, result);
  return result;
}

void Descriptor::describe_scales(const Picture& picture, const Eigen::VectorXf* weights,
                                 Picture* slopes, Eigen::VectorXf& result) const {
  const Index side = picture.front().rows();
  Index next = basic_size() + pattern_kinds * patterned_planes();
  // From the coarsest scale, so that each hands its slopes to the next.
  const std::vector<Picture> pyramid = pyramid_of(picture);
  Picture passed(2 * planes_, Grid::Zero(pyramid.back()[0].rows(), pyramid.back()[0].rows()));
  for (Index level = std::ssize(scales_) - 1; level >= 0; --level) {
    const auto& [filters, thresholds] = scales_[level];
    Eigen::MatrixXf taps = taps_of(pyramid[level]);
    Eigen::MatrixXf responses = taps * filters;
    for (Index i = 0; i < filters.cols(); ++i, ++next) {
      auto response = responses.col(i).array();
      result[next] = (response - thresholds[i]).max(0).mean();
      if (slopes)
        response = (response > thresholds[i]).cast<float>() * ((*weights)[next] / taps.rows());
    }
    if (!slopes) continue;
    taps.noalias() = responses * filters.transpose();
    for_taps(passed, taps, [](const auto& column, auto pixels) { pixels += column; });
    const Index finer = level == 0 ? side : pyramid[level - 1][0].rows();
    for (Grid& plane : passed) plane = spread_rows(spread_rows(plane, finer), finer);
  }
  for (Index plane = 0; slopes && plane < planes_; ++plane) {
    (*slopes)[plane] += passed[plane];
    for (const Pairs& pairs : neighbours) {
      pairs.add_slopes(picture[plane], pairs.first(passed[planes_ + plane]), is_binary_,
                       (*slopes)[plane]);
    }
  }
}

}  // namespace lithify::solid
