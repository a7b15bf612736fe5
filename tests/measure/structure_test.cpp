#include "lithify/measure/structure.h"

#include <numbers>
#include <numeric>

#include "lithify/core/parallel.h"
#include "lithify/measure/correlation.h"
#include "tests/measure/masks.h"

namespace lithify {
namespace {

using enum StackKind;
using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::Pointwise;

TEST(Connectivity, SortsClustersByTheFacesThatTheyMeet) {
  const Mask mask = mask_of({10, 10, 10}, [](double z, double y, double x) {
    const bool rod = z == 1 && y == 1;
    const bool dead_end = z == 8 && x == 3 && y < 4;
    const bool corner_to_corner = z == y && y == x && (x == 4 || x == 5);
    return rod || dead_end || corner_to_corner;
  });
  const Connectivity solid = connectivity(PoreClusters(mask, volume));
  EXPECT_EQ(solid.clusters, 4);
  EXPECT_DOUBLE_EQ(solid.connected_porosity, 0.010);
  EXPECT_DOUBLE_EQ(solid.border_porosity, 0.004);
  EXPECT_DOUBLE_EQ(solid.isolated_porosity, 0.002);
  EXPECT_DOUBLE_EQ(solid.largest_cluster_porosity, 0.010);
  EXPECT_TRUE(solid.percolates(Axis::x));
  EXPECT_FALSE(solid.percolates(Axis::y) || solid.percolates(Axis::z));

  const Mask column =
      mask_of({4, 5, 5}, [](double, double y, double x) { return y == 2 && x == 2; });
  EXPECT_DOUBLE_EQ(connectivity(PoreClusters(column, volume)).spanning_porosity.z, 0.04);
  EXPECT_DOUBLE_EQ(connectivity(PoreClusters(column, sections)).isolated_porosity, 0.04);
}

void expect_the_chords_walked(const Mask& mask, Axis axis, const AxisChords& found) {
  const std::int64_t length = along(mask.shape(), axis);
  std::vector<std::int64_t> counts;
  std::int64_t cut = 0;
  std::vector<double> path(std::min<std::int64_t>(length, 21));
  for (const Voxel& start : voxels_of(mask.shape())) {
    const auto is_pore_at = [&](std::int64_t i) {
      Voxel voxel = start;
      voxel[axis] += i;
      return is_pore(mask, voxel);
    };
    std::int64_t n = 0;
    for (; is_pore_at(n); ++n) {
      if (n < std::ssize(path)) path[n] += 1.0 * length / mask.shape().size() / (length - n);
    }
    if (n == 0 || is_pore_at(-1)) continue;
    if (start[axis] == 0 || start[axis] + n == length) {
      ++cut;
    } else {
      counts.resize(std::max(std::ssize(counts), n + 1));
      ++counts[n];
    }
  }
  EXPECT_EQ(found.counts, counts);
  EXPECT_EQ(found.cut, cut);
  EXPECT_THAT(found.lineal_path, Pointwise(DoubleNear(1e-9), path));
}

TEST(Chords, AreThoseFoundByWalking) {
  for (const Shape shape : {Shape{1, 1, 1},
                            {30, 2, 5},
                            {5, 31, 63},
                            {4, 9, 64},
                            {6, 7, 65},
                            {3, 40, 128},
                            {2, 3, 200}}) {
    for (const int percent : {0, 50, 97, 100}) {
      SCOPED_TRACE(std::format("{}% of {}", percent, to_string(shape)));
      const Mask mask = speckles(shape, percent);
      const Chords found = chords(mask, volume, {}, 20);
      for (const Axis axis : all_axes)
        expect_the_chords_walked(mask, axis, found[axis].value_or(AxisChords()));
    }
  }
  EXPECT_FALSE(chords(speckles({3, 4, 5}, 50), sections, {}, 20).z);
}

TEST(Chords, TheMeanIsUnbiasedWhereFacesCutMost) {
  // Independent voxels have chords of 1 / (1 - porosity) on average.
  const AxisChords found =
      chords(speckles({8, 200, 200}, 80), volume, {3, 1, 1}, 0).z.value_or(AxisChords());
  EXPECT_NEAR(found.mean, 3 * 5, 0.1);
  EXPECT_GT(found.shares()[1], 0.3);
}

/// The share of a ball that lies in a shifted copy of itself.
double ball_overlap(double distance, double radius) {
  const double s = std::min(distance / (2 * radius), 1.0);
  return 1 - 1.5 * s + 0.5 * s * s * s;
}

TEST(RadialCorrelation, OfABallIsItsOverlapWithAnyVoxelShape) {
  for (const Spacing edge : {Spacing{}, Spacing{2, 1, 0.75}}) {
    const Shape shape{std::llround(120 / edge.z), 120, std::llround(120 / edge.x)};
    const Mask ball = mask_of(shape, [&](double z, double y, double x) {
      return std::hypot(z * edge.z - 60, y - 60, x * edge.x - 60) < 12;
    });
    const auto [distance, probability] = radial_correlation(ball, volume, edge, 36);
    EXPECT_NEAR(distance.back(), 36 * edge.x, 0.2);
    for (std::size_t i = 0; i < distance.size(); ++i) {
      // A lag has fewer pairs than the box has voxels; its components average half its length.
      const double pairs = std::pow(1 - distance[i] / 240, 3);
      EXPECT_NEAR(probability[i] * pairs / porosity(ball), ball_overlap(distance[i], 12), 0.01)
          << i;
    }
  }
}

/// The distance and probability at some steps in sections, pair by pair.
std::array<double, 2> point_of_curve(const Mask& mask, int steps) {
  const Shape& shape = mask.shape();
  std::array<double, 2> sums{};
  int lags = 0;
  for (int k = 0; k < 32; ++k) {
    const double angle = (k + 0.5) * std::numbers::pi / 32;
    const Voxel lag{0, std::llround(steps * std::sin(angle)),
                    std::llround(steps * std::cos(angle))};
    if (lag.y > shape.y / 2 || std::abs(lag.x) > shape.x / 2) continue;
    const double pairs = std::ranges::count_if(voxels_of(shape), [&](const Voxel& at) {
      return is_pore(mask, at) && is_pore(mask, {at.z, at.y + lag.y, at.x + lag.x});
    });
    sums[0] += std::hypot(lag.y, lag.x);
    sums[1] += pairs / (shape.z * (shape.y - lag.y) * (shape.x - std::abs(lag.x)));
    ++lags;
  }
  return {sums[0] / lags, sums[1] / lags};
}

TEST(RadialCorrelation, CountsEveryPairAtAnyWidth) {
  for (const Shape shape : {Shape{1, 300, 63}, {2, 300, 64}, {1, 800, 129}, {1, 20, 300}}) {
    const Mask mask = speckles(shape, 40);
    for (const int steps : {0, 1, 64, 65, 140}) {
      const RadialCorrelation found = radial_correlation(mask, sections, {}, steps);
      EXPECT_THAT((std::array{found.distance.back(), found.probability.back()}),
                  Pointwise(DoubleNear(1e-9), point_of_curve(mask, steps)))
          << steps << " in " << to_string(shape);
    }
  }
}

TEST(RadialCorrelation, OfAFullMaskIsOne) {
  for (const Shape shape : {Shape{1, 1, 1}, {40, 2, 3}, {30, 31, 192}, {3, 900, 130}}) {
    EXPECT_THAT(radial_correlation(speckles(shape, 100), volume, {}, 1000).probability, Each(1));
  }
}

TEST(Windows, AreThoseCountedVoxelByVoxel) {
  const Mask mask = blobs({13, 20, 131}, 9);
  for (const StackKind kind : {volume, sections}) {
    const WindowPorosity found = porosity_windows(mask, kind, {1, 2, 1}).by_size.at(2);
    const Shape window{kind == volume ? 6 : 1, 3, 6};
    const Shape cell{kind == volume ? 2 : 1, 1, 2};
    ASSERT_EQ(found.shape, window);
    EXPECT_DOUBLE_EQ(found.size, 6);
    std::vector<double> all;
    for (const auto& [z, y, x] : voxels_of(mask.shape())) {
      const Voxel last{z + window.z - 1, y + window.y - 1, x + window.x - 1};
      if (z % cell.z != 0 || x % cell.x != 0 || !is_inside(mask.shape(), last)) continue;
      all.push_back(std::ranges::count_if(voxels_of(window),
                                          [&](const Voxel& at) {
                                            return is_pore(mask, {z + at.z, y + at.y, x + at.x});
                                          }) /
                    static_cast<double>(window.size()));
    }
    const double mean = std::accumulate(all.begin(), all.end(), 0.0) / all.size();
    const double square = std::inner_product(all.begin(), all.end(), all.begin(), 0.0) / all.size();
    EXPECT_NEAR(found.mean, mean, 1e-9);
    EXPECT_NEAR(found.deviation, std::sqrt(square - mean * mean), 1e-9);
    EXPECT_EQ(found.least, std::ranges::min(all));
    EXPECT_EQ(found.greatest, std::ranges::max(all));
  }
}

Representativity judged(const Mask& mask, StackKind kind) {
  const auto result = porosity_windows(mask, kind).representativity;
  EXPECT_TRUE(result);
  return result.value_or(Representativity());
}

TEST(Windows, GiveTheBinomialErrorOfIndependentVoxels) {
  const Representativity cube = judged(speckles({100, 100, 100}, 20), volume);
  EXPECT_NEAR(cube.standard_error / std::sqrt(0.2 * 0.8 / 1e6), 1, 0.25);
  EXPECT_NEAR(cube.window_size, std::cbrt(1600), 0.5);
  EXPECT_TRUE(cube.is_representative);
  const Representativity planes = judged(speckles({4, 500, 500}, 20), sections);
  EXPECT_NEAR(planes.standard_error / std::sqrt(0.2 * 0.8 / 1e6), 1, 0.25);
  EXPECT_NEAR(planes.window_size, 40, 2);
}

TEST(Windows, AFewLargePoresAreNotRepresentative) {
  const Representativity result = judged(blobs({64, 64, 64}, 40), volume);
  EXPECT_FALSE(result.is_representative);
  EXPECT_GT(result.window_size, 64);
  EXPECT_FALSE(porosity_windows(speckles({64, 64, 64}, 0), volume).representativity);
  EXPECT_FALSE(porosity_windows(speckles({1, 9, 9}, 50), sections).representativity);
}

TEST(Structure, IsTheSameAsItsPartsOnAnyNumberOfThreads) {
  const Mask mask = blobs({50, 60, 70}, 8);
  const Spacing spacing{1.3, 1, 0.9};
  const int threads = thread_count();
  set_thread_count(3);
  const Structure all = measure_structure(mask, volume, spacing);
  set_thread_count(1);
  EXPECT_EQ(all.local_thickness.value_or(SizeDistribution()).share,
            local_thickness(mask, volume, spacing).share);
  EXPECT_EQ(all.intrusion.value_or(Intrusion()).throats.share,
            intrusion(mask, volume, spacing).throats.share);
  EXPECT_EQ(all.radial_correlation.value_or(RadialCorrelation()).probability,
            radial_correlation(mask, volume, spacing, 128).probability);
  set_thread_count(threads);
}

TEST(Structure, MeasuresOnlyWhatIsAskedAndStopsWhenAsked) {
  const Mask mask = blobs({20, 20, 20}, 8);
  const StructureOptions few{
      .parts = {.connectivity = false, .local_thickness = false, .intrusion = false}};
  const Structure some = measure_structure(mask, volume, {}, few);
  EXPECT_TRUE(some.chords && some.windows && some.radial_correlation);
  EXPECT_FALSE(some.connectivity || some.local_thickness || some.intrusion);
  EXPECT_LT(structure_memory({1000, 1000, 1000}, volume, 2e8, few), 1e8);
  EXPECT_GT(structure_memory({1000, 1000, 1000}, volume, 2e8), 4e9);

  std::string stage;
  const Monitor monitor{.on_progress = [&](const Progress& progress) { stage = progress.stage; },
                        .should_stop = [&] { return stage == "Finding throats"; }};
  EXPECT_THROW(measure_structure(mask, volume, {}, {}, monitor), Cancelled);
  EXPECT_THAT(refusal([&] { measure_structure(mask, volume, {}, {.max_lag = -1}); }),
              HasSubstr("0 or more"));
}

}  // namespace
}  // namespace lithify
