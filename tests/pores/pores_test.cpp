#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

#include "lithify/core/random.h"
#include "lithify/pores/attributes.h"
#include "lithify/pores/raster.h"
#include "lithify/pores/throats.h"

namespace lithify {
namespace {

using testing::ElementsAre;

Components pores_in(const std::vector<std::string_view>& rows) {
  Mask mask = make_mask({1, std::ssize(rows), std::ssize(rows[0])});
  auto pixel = mask.values<std::uint8_t>().begin();
  for (const std::string_view row : rows) {
    pixel = std::ranges::transform(row, pixel, [](char c) { return c == '#'; }).out;
  }
  return find_components(mask);
}

/// Overlapping squares, which make pores with throats, holes and corner contacts.
Mask random_mask(std::int64_t side) {
  Mask mask = make_mask({1, side, side});
  std::ranges::fill(mask.bytes(), std::byte{0});
  for (std::int64_t i = 0; i < 2 * side; ++i) {
    const RandomKey key(i);
    const std::int64_t size = 1 + key[0].below(9);
    const std::int64_t corner =
        key[1].below(side - size + 1) * side + key[2].below(side - size + 1);
    for (std::int64_t y = 0; y < size; ++y) {
      std::fill_n(&mask.values<std::uint8_t>()[corner + y * side], size, 1);
    }
  }
  return mask;
}

TEST(PoreAttributes, OfOnePixelAreThoseOfAUnitSquare) {
  const Table table = measure_pores(pores_in({"...", ".#.", "..."}));
  for (const char* name :
       {"area", "convex_area", "feret_min", "axis_ratio", "solidity", "tortuosity"}) {
    EXPECT_THAT(table.numbers(name), ElementsAre(1)) << name;
  }
  for (const char* name : {"border", "eccentricity", "hole_count", "concavity_depth", "hu_3"}) {
    EXPECT_THAT(table.numbers(name), ElementsAre(0)) << name;
  }
  EXPECT_NEAR(table.numbers("feret_max")[0], std::numbers::sqrt2, 1e-9);
  EXPECT_EQ(table.numbers("inscribed_radius")[0], 0.5);
}

TEST(PoreAttributes, CountAHoleClosedOnlyAtCorners) {
  const Table table = measure_pores(pores_in({".#.", "#.#", ".#."}), 2);
  EXPECT_THAT(table.numbers("area"), ElementsAre(16));
  EXPECT_THAT(table.numbers("filled_area"), ElementsAre(20));
  EXPECT_THAT(table.numbers("hole_count"), ElementsAre(1));
}

TEST(PoreAttributes, FollowAWindingPore) {
  const Table table = measure_pores(pores_in({"#...#", "#...#", "#...#", "#...#", "#####"}));
  EXPECT_NEAR(table.numbers("concavity_depth")[0] * table.numbers("equivalent_diameter")[0], 4,
              1e-8);
  // Between the lengths along the inner wall and along the middle.
  EXPECT_THAT(table.numbers("geodesic_length")[0],
              testing::AllOf(testing::Gt(11), testing::Lt(13)));
}

TEST(PoreRaster, DistancesAreExact) {
  constexpr std::int64_t side = 60;
  const Components pores = find_components(random_mask(side));
  LineDistance transform;
  for (std::int64_t i = 0; i < pores.size(); ++i) {
    PoreRaster raster(pores[i]);
    raster.fill_squared_distances(transform);
    const auto [rows, columns] = bounds_of(pores[i]);
    for (const auto& [y, begin, end] : pores[i]) {
      for (std::int64_t x = begin; x < end; ++x) {
        std::int64_t least = side * side;
        for (auto v = rows.begin - 1; v <= rows.end; ++v) {
          for (auto u = columns.begin - 1; u <= columns.end; ++u) {
            if (raster[raster.index(v, u)] == 0)
              least = std::min(least, (v - y) * (v - y) + (u - x) * (u - x));
          }
        }
        ASSERT_EQ(raster[raster.index(y, x)], least);
      }
    }
  }
}

TEST(Throats, LeaveConnectedPartsThatCoverThePores) {
  constexpr std::int64_t side = 120;
  const Components pores = find_components(random_mask(side));
  const Components parts = split_at_throats(pores, 0.7);
  EXPECT_GT(parts.size(), pores.size());
  EXPECT_EQ(area_of(parts.runs), area_of(pores.runs));
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    Mask alone = make_mask({1, side, side});
    std::ranges::fill(alone.bytes(), std::byte{0});
    for (const auto& [y, begin, end] : parts[i]) {
      std::fill_n(&alone.values<std::uint8_t>()[y * side + begin], end - begin, 1);
    }
    const Components again = find_components(alone);
    ASSERT_EQ(again.size(), 1);
    ASSERT_TRUE(std::ranges::equal(again[0], parts[i]));
  }
}

}  // namespace
}  // namespace lithify
