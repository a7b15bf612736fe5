#include <hwy/targets.h>

#include <limits>
#include <map>

#include "lithify/measure/distance_map.h"
#include "lithify/measure/radius_level.h"
#include "lithify/measure/sample_axes.h"
#include "lithify/measure/structure.h"
#include "tests/measure/masks.h"

namespace lithify {
namespace {

using enum StackKind;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

/// The definitions, voxel by voxel. All squares are in units of the shortest edge.
class BruteForce {
 public:
  BruteForce(const Mask& mask, StackKind kind, const Spacing& spacing)
      : shape_(mask.shape()), kind_(kind), spacing_(spacing), unit_(shortest_edge(spacing, kind)) {
    std::vector<Voxel> solid;
    for (const Voxel& voxel : voxels_of(shape_))
      (is_pore(mask, voxel) ? pores : solid).push_back(voxel);
    squares.resize(shape_.size());
    for (const Voxel& pore : pores) {
      double least = square({}, {kind == volume ? shape_.z : 0, shape_.y, shape_.x});
      for (const Voxel& wall : solid) least = std::min(least, square(pore, wall));
      squares[index_of(shape_, pore)] = least;
    }
  }

  /// For each voxel, the narrowest square on the best way to it from an inlet.
  std::vector<double> throats(const std::function<bool(const Voxel&)>& is_inlet) const {
    std::vector<double> best(shape_.size());
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (const Voxel& pore : pores) {
        const std::int64_t i = index_of(shape_, pore);
        const double next =
            is_inlet(pore) ? squares[i] : std::min(squares[i], best_beside(best, pore));
        has_changed = has_changed || next > best[i];
        best[i] = next;
      }
    }
    return best;
  }

  SizeDistribution cover(const std::vector<double>& keys) const {
    std::map<double, double> shares;
    for (const Voxel& pore : pores) {
      double best = 0;
      for (const Voxel& centre : pores) {
        const std::int64_t i = index_of(shape_, centre);
        if (keys[i] > best && square(pore, centre) < squares[i] * (1 - 1e-9)) best = keys[i];
      }
      if (best > 0) shares[radius(best)] += 1.0 / pores.size();
    }
    SizeDistribution sizes;
    for (const auto& [size, share] : shares) {
      sizes.radius.push_back(size);
      sizes.share.push_back(share);
    }
    return sizes;
  }

  std::optional<double> critical_radius(Axis axis) const {
    const auto from_first = throats([&](const Voxel& voxel) { return voxel[axis] == 0; });
    double best = 0;
    for (const Voxel& pore : pores) {
      if (pore[axis] == along(shape_, axis) - 1)
        best = std::max(best, from_first[index_of(shape_, pore)]);
    }
    return best > 0 ? std::optional(radius(best)) : std::nullopt;
  }

  std::vector<Voxel> pores;
  std::vector<double> squares;

 private:
  double radius(double square) const { return radius_of(level_of(square)) * unit_; }

  double square(const Voxel& a, const Voxel& b) const {
    if (kind_ == sections && a.z != b.z) return std::numeric_limits<double>::infinity();
    const auto part = [&](Axis axis) {
      return std::pow((a[axis] - b[axis]) * along(spacing_, axis), 2);
    };
    return (part(Axis::z) + part(Axis::y) + part(Axis::x)) / (unit_ * unit_);
  }

  double best_beside(const std::vector<double>& values, const Voxel& at) const {
    double best = 0;
    for (int i = 0; i < 27; ++i) {
      const Voxel step{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1};
      const bool touches = kind_ == volume
                               ? std::abs(step.z) + std::abs(step.y) + std::abs(step.x) == 1
                               : step.z == 0;
      const Voxel next{at.z + step.z, at.y + step.y, at.x + step.x};
      if (touches && is_inside(shape_, next)) best = std::max(best, values[index_of(shape_, next)]);
    }
    return best;
  }

  Shape shape_;
  StackKind kind_;
  Spacing spacing_;
  double unit_;
};

void expect_equal(const SizeDistribution& found, const SizeDistribution& expected) {
  EXPECT_THAT(found.radius, Pointwise(DoubleNear(1e-9), expected.radius));
  EXPECT_THAT(found.share, Pointwise(DoubleNear(1e-9), expected.share));
}

void expect_the_definitions(const Mask& mask, StackKind kind, const Spacing& spacing = {}) {
  SCOPED_TRACE(
      std::format("{} of {}, y edge {}", to_string(kind), to_string(mask.shape()), spacing.y));
  const BruteForce brute(mask, kind, spacing);
  const SizeDistribution thickness = brute.cover(brute.squares);
  const SizeDistribution throats = brute.cover(brute.throats([&](const Voxel& voxel) {
    return std::ranges::any_of(axes_of(kind), [&](Axis axis) {
      return voxel[axis] == 0 || voxel[axis] == along(mask.shape(), axis) - 1;
    });
  }));
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const DistanceMap distances(mask, kind, spacing);
    std::vector<double> squares;
    for (const auto& [z, y, x] : voxels_of(mask.shape()))
      squares.push_back(distances[distances.index(z, y, x)]);
    EXPECT_TRUE(squares == brute.squares) << hwy::TargetName(target);
    expect_equal(local_thickness(mask, kind, spacing), thickness);
    expect_equal(intrusion(mask, kind, spacing).throats, throats);
  }
  hwy::SetSupportedTargetsForTest(0);
  const auto critical = intrusion(mask, kind, spacing).critical_radius;
  for (const Axis axis : axes_of(kind)) EXPECT_EQ(critical[axis], brute.critical_radius(axis));
}

TEST(PoreSizes, FollowTheDefinitionsInVolumes) {
  expect_the_definitions(blobs({20, 23, 35}, 7), volume);
  expect_the_definitions(blobs({18, 19, 34}, 30), volume);
  expect_the_definitions(speckles({9, 10, 33}, 35), volume);
  expect_the_definitions(speckles({17, 18, 19}, 98), volume);
}

TEST(PoreSizes, FollowTheDefinitionsInSections) {
  expect_the_definitions(blobs({3, 40, 70}, 9), sections);
  expect_the_definitions(blobs({1, 135, 140}, 90), sections);
  expect_the_definitions(speckles({2, 30, 65}, 42), sections);
}

TEST(PoreSizes, FollowTheDefinitionsWithAnyVoxelShape) {
  expect_the_definitions(blobs({20, 23, 35}, 9), volume, {5, 2, 3});
  expect_the_definitions(blobs({20, 23, 18}, 14), volume, {0.5, 2, 0.75});
  expect_the_definitions(blobs({2, 70, 70}, 30), sections, {0.1, 3, 2});
}

TEST(PoreSizes, FollowTheDefinitionsAtAnyWidth) {
  for (const Shape shape : {Shape{1, 1, 1},
                            {40, 1, 1},
                            {1, 70, 1},
                            {2, 3, 16},
                            {3, 4, 63},
                            {3, 4, 64},
                            {2, 5, 129},
                            {1, 3, 1030}}) {
    for (const StackKind kind : {volume, sections}) {
      for (const int percent : {0, 85, 100}) expect_the_definitions(speckles(shape, percent), kind);
    }
  }
}

TEST(PoreSizes, AWideDiscHasItsOwnRadius) {
  const Mask disc = mask_of(
      {1, 700, 700}, [](double, double y, double x) { return std::hypot(y - 340, x - 350) < 300; });
  const SizeDistribution sizes = local_thickness(disc, sections, {1, 0.5, 0.5});
  EXPECT_THAT(sizes.radius, ElementsAre(DoubleNear(150, 0.6)));
  EXPECT_THAT(sizes.share, ElementsAre(1));
}

TEST(Intrusion, FillsAnInkBottleAtTheRadiusOfItsNeck) {
  // A ball on a tube through the box, and a closed one beside it.
  const auto closed = [](double z, double y, double x) {
    return std::hypot(z - 6, y - 6, x - 8) < 4;
  };
  const Mask mask = mask_of({40, 40, 60}, [&](double z, double y, double x) {
    return std::hypot(z - 22, y - 22, x - 30) < 12 || std::hypot(z - 22, y - 22) < 3 ||
           closed(z, y, x);
  });
  const double closed_share =
      1.0 * PackedMask(mask_of(mask.shape(), closed)).pore_count() / PackedMask(mask).pore_count();
  const Intrusion result = intrusion(mask, volume, {2, 2, 2});
  EXPECT_EQ(result.throats.share_from(6.01), 0);
  EXPECT_NEAR(result.throats.share_from(6), 1 - closed_share, 1e-12);
  EXPECT_EQ(result.critical_radius.x, 6);
  EXPECT_FALSE(result.critical_radius.y || result.critical_radius.z);
  EXPECT_NEAR(local_thickness(mask, volume, {2, 2, 2}).quantile(0.6), 24, 1);
}

TEST(Intrusion, PressureIsWashburns) {
  // The usual rule: 107.8 psi opens a radius of 1 um.
  EXPECT_NEAR(Mercury().pressure(1) / 6894.757, 107.8, 0.05);
  EXPECT_DOUBLE_EQ((Mercury{.surface_tension = 72, .contact_angle = 180}.pressure(10)), 14400);
  EXPECT_THAT(refusal([] { check(Mercury{.contact_angle = 40}); }), HasSubstr("over 90"));
  EXPECT_THAT(refusal([] { check(Mercury{.surface_tension = 0}); }), HasSubstr("surface tension"));
}

TEST(SizeDistribution, QuantilesRunBetweenTheMiddlesOfTheShares) {
  const SizeDistribution sizes{.radius = {1, 2, 4}, .share = {0.1, 0.3, 0.1}};
  EXPECT_DOUBLE_EQ(sizes.quantile(0.05), 1);
  EXPECT_DOUBLE_EQ(sizes.quantile(0.5), 2);
  EXPECT_DOUBLE_EQ(sizes.quantile(0.7), 3);
  EXPECT_DOUBLE_EQ(sizes.quantile(1), 4);
  EXPECT_DOUBLE_EQ(sizes.mean(), 2.2);
  EXPECT_DOUBLE_EQ(sizes.share_from(2), 0.4);
  EXPECT_TRUE(std::isnan(SizeDistribution().quantile(0.5)));
}

}  // namespace
}  // namespace lithify
