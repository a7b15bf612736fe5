#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lithify/cluster/agreement.h"
#include "lithify/cluster/column_roles.h"
#include "lithify/cluster/grouping.h"
#include "lithify/cluster/refine.h"
#include "lithify/cluster/silhouette.h"
#include "lithify/cluster/ward.h"

namespace lithify {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

Points normal_points(std::int64_t count, std::int64_t dimensions, std::uint64_t seed = 0) {
  std::vector<float> values(count * dimensions);
  fill_normal(values, RandomKey(seed));
  return {dimensions, {values.begin(), values.end()}, Numbers(count, 1)};
}

/// Makes the tree's merges one by one, and checks that each is as cheap as any that was possible.
/// That is the definition of Ward's linkage, and holds however ties were broken.
void expect_greedy(const Tree& tree, Points clusters) {
  ASSERT_EQ(tree.leaves(), clusters.size());
  const auto height = [&](std::int64_t a, std::int64_t b) {
    return std::sqrt(2 * squared_distance(clusters[a], clusters[b]) /
                     (1 / clusters.weights[a] + 1 / clusters.weights[b]));
  };
  Indices live(clusters.size());
  std::iota(live.begin(), live.end(), 0);
  for (const auto& [left, right, claimed] : tree.merges) {
    ASSERT_NEAR(claimed, height(left, right), 1e-11);
    ASSERT_EQ(std::erase(live, left) + std::erase(live, right), 2);
    // Heights never fall, so a cheaper pair would show when either of its members is merged.
    for (const std::int64_t other : live) {
      ASSERT_GE(std::min(height(left, other), height(right, other)), claimed - 1e-11);
    }
    Points pair{.dimensions = clusters.dimensions};
    for (const std::int64_t part : {left, right})
      pair.push_back(clusters[part], clusters.weights[part]);
    const Points joined = centres_of(pair, {0, 0}, 1);
    live.push_back(clusters.size());
    clusters.push_back(joined[0], joined.weights[0]);
  }
  EXPECT_TRUE(std::ranges::is_sorted(tree.merges, {}, &Merge::height));
}

TEST(Ward, IsExactOnEveryInstructionSet) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const std::int64_t dimensions : {1, 3, 32, 41}) {
      Points points = normal_points(1200, dimensions);
      for (std::int64_t i = 0; i < points.size(); i += 7) points.weights[i] = 1 + i % 300;
      expect_greedy(ward_linkage(points), points);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Ward, IsExactWithTiesAndDuplicates) {
  Points lattice = normal_points(1500, 6);
  for (double& value : lattice.values) value = std::round(value);
  expect_greedy(ward_linkage(lattice), lattice);
  Points corners{60, Numbers(3600), Numbers(60, 1)};
  for (std::int64_t i = 0; i < corners.size(); ++i) corners[i][i] = 1;
  expect_greedy(ward_linkage(corners), corners);
}

TEST(Ward, IsExactBeyondSinglePrecision) {
  Points points = normal_points(900, 4);
  for (std::size_t i = 0; i < points.values.size() / 2; ++i) {
    points.values[i] = 30 + 1e-7 * points.values[i];
  }
  expect_greedy(ward_linkage(points), points);
}

TEST(Ward, HandlesTheSmallestInputsAndStopsWhenAsked) {
  for (const std::int64_t count : {1, 2, 3, 13, 33}) {
    expect_greedy(ward_linkage(normal_points(count, 2)), normal_points(count, 2));
  }
  EXPECT_THROW(ward_linkage({}), InputError);
  EXPECT_THROW(ward_linkage(normal_points(20000, 2), {.should_stop = [] { return true; }}),
               Cancelled);
}

TEST(Tree, CutsAtSeveralLevels) {
  const Tree tree = ward_linkage({1, {0, 1, 10, 14, 100, 130}, Numbers(6, 1)});
  const Cut top = cut_tree(tree, 2);
  EXPECT_THAT(label_leaves(tree, top), ElementsAre(0, 0, 0, 0, 1, 1));
  Cut adaptive = split_nodes(tree, {top[0]}, 3);
  adaptive.push_back(top[1]);
  EXPECT_THAT(label_leaves(tree, adaptive), ElementsAre(2, 2, 0, 1, 3, 3));
  EXPECT_EQ(single_cut_size(tree, adaptive), 5);
  EXPECT_EQ(top_of(tree, adaptive).tree.merges.back().height, tree.merges.back().height);
  EXPECT_EQ(cut_tree(tree, 99).size(), 6);
}

TEST(Silhouette, MatchesItsDefinitionWithWeights) {
  // The rows 0, 0, 3 | 10 | 20, 22. The row alone in its group counts 0.
  const Points points{1, {0, 3, 10, 20, 22}, {2, 1, 1, 1, 1}};
  const std::vector<Labels> partitions{{0, 0, 1, 2, 2}, Labels(5)};
  const Silhouettes result = silhouettes(points, partitions);
  EXPECT_NEAR(result.scores[0].value_or(0), (2 * 0.85 + 4.0 / 7 + 0.8 + 10.0 / 12) / 6, 1e-7);
  EXPECT_FALSE(result.scores[1]);
  EXPECT_FALSE(result.sampled_rows);
}

TEST(Silhouette, SaysWhenItIsSampledAndStaysClose) {
  const Points points = normal_points(6000, 2);
  const Tree tree = ward_linkage(points);
  const std::vector<Labels> partitions{label_leaves(tree, cut_tree(tree, 4))};
  const Silhouettes sampled =
      silhouettes(points, partitions, {.exact_limit = 5000, .sample_rows = 2000});
  EXPECT_EQ(sampled.sampled_rows, 2000);
  EXPECT_NEAR(sampled.scores[0].value_or(9), silhouettes(points, partitions).scores[0].value_or(0),
              0.015);
}

TEST(Agreement, MatchesWorkedExamples) {
  EXPECT_NEAR(adjusted_rand_index({0, 0, 1, 2}, {0, 0, 1, 1}, Numbers(4, 1)), 4.0 / 7, 1e-12);
  EXPECT_NEAR(adjusted_rand_index({0, 1, 2}, {0, 1, 1}, {2, 1, 1}), 4.0 / 7, 1e-12);
  const Tree pair{{{0, 1, 1.0}}};
  EXPECT_THAT(best_matches(pair, {0, 0, 1, 1}, pair, {0, 1, 1, 1}, Numbers(4, 1)),
              ElementsAre(0.5, 2.0 / 3, 1.0));
}

TEST(Refiner, LeavesNoGroupEmpty) {
  const Points points{1, {0, 1, 10, 11, 30}, Numbers(5, 1)};
  Numbers centres = Refiner(points).settle({1, {0, 500, 600}, Numbers(3, 1)}).centres.values;
  std::ranges::sort(centres);
  EXPECT_THAT(centres, Pointwise(DoubleNear(1e-12), Numbers{0.5, 10.5, 30}));
}

TEST(Grouping, KeepsALargeDiffuseGroupWholeBesideSmallTightOnes) {
  // Halving the large group saves a scatter of 640, and parting the small ones only 240.
  Points points = normal_points(1060, 2);
  Labels truth(points.size());
  for (std::int64_t i = 1000; i < points.size(); ++i) {
    truth[i] = 1 + static_cast<int>(i % 2);
    points[i][0] = 8 + 0.1 * points[i][0];
    points[i][1] = 4 * truth[i] + 0.1 * points[i][1];
  }
  const GroupingTrial trial = try_groupings(points, {3}, RandomKey(0)).trials.at(0);
  EXPECT_EQ(adjusted_rand_index(group_points(points, trial.grouping), truth, points.weights), 1);
  EXPECT_FALSE(try_groupings(normal_points(1000, 2), {3}, RandomKey(0)).trials.at(0).separated);
}

TEST(Points, DrawsRowsInProportionToWeight) {
  const Subset drawn = draw_rows({1, {0, 1}, {90000, 10000}}, 5000, RandomKey(1));
  EXPECT_EQ(drawn.points.total_weight(), 5000);
  EXPECT_NEAR(drawn.points.weights.at(1), 500, 70);
}

TEST(ColumnRoles, KnowsTheNamesOfOtherTools) {
  for (const char* name : {"Area", "area_um2", "Pore area (µm²)", "Area µm²"})
    EXPECT_TRUE(is_area(name)) << name;
  for (const char* name : {"%Area", "convex_area", "area_ratio"})
    EXPECT_FALSE(is_area(name)) << name;
  for (const char* name : {"", "Unnamed: 0", "centroid-1", "X", "FeretAngle"})
    EXPECT_TRUE(is_record(name)) << name;
  for (const char* name : {"x1", "Circ.", "Feret", "面积"}) EXPECT_FALSE(is_record(name)) << name;
}

}  // namespace
}  // namespace lithify
