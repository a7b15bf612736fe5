#include <cmath>
#include <numbers>

#include "lithify/image/crop.h"
#include "lithify/image/median.h"
#include "lithify/image/threshold.h"
#include "lithify/io/image_file.h"
#include "lithify/measure/correlation.h"
#include "lithify/measure/crofton.h"
#include "lithify/measure/minkowski.h"
#include "tests/support.h"

namespace lithify {
namespace {

using std::numbers::pi;
using enum StackKind;

/// The cells of a body given by coordinates from the middle of the box.
CellCounts cells_of(Shape shape, const std::function<bool(double, double, double)>& is_pore,
                    const Spacing& spacing = {}) {
  const Mask mask = draw({.shape = shape, .type = DataType::boolean}, [&](auto z, auto y, auto x) {
    return is_pore((z - (shape.z - 1) / 2.0) * spacing.z, (y - (shape.y - 1) / 2.0) * spacing.y,
                   (x - (shape.x - 1) / 2.0) * spacing.x);
  });
  return count_cells(mask, shape.z == 1 ? sections : volume);
}

constexpr std::array published_weights{0.04577789120476, 0.03698062787608, 0.03519563978232};

TEST(Crofton, WeightsOfACubeAreThePublishedOnes) {
  EXPECT_NEAR(crofton_weight({0, 1, 0}, {1, 1, 1}), 2 * published_weights[0], 1e-12);
  EXPECT_NEAR(crofton_weight({1, 0, -1}, {1, 1, 1}), 2 * published_weights[1], 1e-12);
  EXPECT_NEAR(crofton_weight({1, -1, 1}, {1, 1, 1}), 2 * published_weights[2], 1e-12);
}

TEST(Minkowski, MeasuresABallWithAnyVoxelShape) {
  constexpr double radius = 30;
  const auto ball = [](double z, double y, double x) { return std::hypot(z, y, x) < radius; };
  for (const Spacing spacing : {Spacing{}, Spacing{2.5, 1, 0.7}}) {
    const CellCounts cells = cells_of({70, 71, 100}, ball, spacing);
    EXPECT_NEAR(surface_area(cells, spacing) / (4 * pi * radius * radius), 1, 0.005);
    EXPECT_NEAR(mean_breadth(cells, spacing) / (2 * radius), 1, 0.01);
    EXPECT_EQ(euler_number(cells), 1);
  }
}

TEST(Minkowski, MeasuresATorusAndACavity) {
  constexpr double ring = 30;
  constexpr double tube = 12;
  const CellCounts torus = cells_of({31, 90, 90}, [](double z, double y, double x) {
    return std::hypot(z, std::hypot(y, x) - ring) < tube;
  });
  EXPECT_NEAR(surface_area(torus) / (4 * pi * pi * ring * tube), 1, 0.02);
  EXPECT_EQ(euler_number(torus), 0);

  const CellCounts shell = cells_of({60, 60, 60}, [](double z, double y, double x) {
    return std::hypot(z, y, x) > 10 && std::hypot(z, y, x) < 25;
  });
  EXPECT_NEAR(mean_breadth(shell), 2 * (25 - 10), 1);
  EXPECT_EQ(euler_number(shell), 2);
}

TEST(Minkowski, BreadthOfABoxIsItsMeanWidthOver13Directions) {
  const CellCounts box = cells_of({50, 70, 90}, [](double z, double y, double x) {
    return std::abs(z) < 20 && std::abs(y) < 30 && std::abs(x) < 40;
  });
  // An edge of n voxels spans n - 1 steps, and k steps across a family of planes meet k + 1.
  constexpr double steps = 39 + 59 + 79;
  const double expected = 2 * published_weights[0] * (steps + 3) +
                          2 * published_weights[1] * (4 * steps + 6) / std::numbers::sqrt2 +
                          2 * published_weights[2] * (4 * steps + 4) / std::numbers::sqrt3;
  EXPECT_NEAR(mean_breadth(box), expected, 1e-6);
  EXPECT_NEAR(mean_breadth(box) / ((40 + 60 + 80) / 2.0), 1, 0.1);
}

TEST(Minkowski, MeasuresADiscAndARing) {
  const auto disc = [](double, double y, double x) { return std::hypot(y, x) < 50; };
  for (const Spacing spacing : {Spacing{}, Spacing{1, 2, 0.8}}) {
    const CellCounts cells = cells_of({1, 110, 140}, disc, spacing);
    EXPECT_NEAR(perimeter(cells, spacing) / (2 * pi * 50), 1, 0.005);
    EXPECT_EQ(euler_number(cells), 1);
  }
  const auto ring = [&](double z, double y, double x) {
    return disc(z, y, x) && std::hypot(y, x) > 9;
  };
  EXPECT_EQ(euler_number(cells_of({1, 110, 110}, ring)), 0);
}

TEST(Minkowski, FacesOfTheBoxAreNotSurface) {
  const CellCounts full = cells_of({5, 6, 70}, [](double, double, double) { return true; });
  EXPECT_EQ(surface_area(full), 0);
  EXPECT_EQ(mean_breadth(full), 0);
}

TEST(Correlation, ChordOfStripesIsTheirWidthOverTheShareOfAxesThatCrossThem) {
  const Mask stripes = draw({.shape = {6, 6, 4000}, .type = DataType::boolean},
                            [](auto, auto, auto x) { return (x + 25) % 40 < 10; });
  EXPECT_NEAR(chord_length(stripes, volume), 30, 0.3);
  EXPECT_NEAR(chord_length(stripes, sections, {9, 9, 0.5}), 10, 0.1);
  EXPECT_TRUE(std::isnan(chord_length(crop(stripes, {.x = Range{0, 10}}), volume)));
}

struct Rock {
  const char* name;
  double median_radius;
  double chord_length;
};

class Published : public WithSharedData, public testing::WithParamInterface<Rock> {
 protected:
  Mask read_pores() const {
    return mask_between(read_image(shared / std::format("data/{}.tif", GetParam().name)).image, 0,
                        0);
  }
};

TEST_P(Published, MinkowskiFunctionals) {
  const Mask whole = read_pores();
  for (const auto& row : read_rows(std::format("oracles/minkowski_{}.csv", GetParam().name))) {
    const auto from = [&](int column) {
      return Range{std::stoi(row[column]), std::stoi(row[column]) + std::stoi(row[5])};
    };
    const PackedMask cube =
        median_filter(crop(whole, {from(2), from(3), from(4)}), GetParam().median_radius);
    const CellCounts cells = count_cells(cube, volume);
    EXPECT_EQ(cube.shape().size() - cube.pore_count(), std::stoi(row[7]));
    EXPECT_NEAR(surface_area(cells), std::stod(row[8]), 0.0005);
    EXPECT_NEAR(porosity(cube), std::stod(row[10]), 1e-12);
    EXPECT_EQ(euler_number(cells), std::stod(row[13]));
  }
}

TEST_P(Published, CorrelationAndChordLength) {
  const PackedMask pores = read_pores();
  const auto rows = read_rows(std::format("oracles/s2_{}.csv", GetParam().name));
  const TwoPointCorrelation curves = two_point_correlation(pores, volume, 1000);
  ASSERT_EQ(curves.z.size(), rows.size());
  for (std::size_t lag = 0; lag < rows.size(); ++lag) {
    EXPECT_NEAR(curves.z[lag], std::stod(rows[lag][1]), 1e-11);
    EXPECT_NEAR(curves.y[lag], std::stod(rows[lag][2]), 1e-11);
    EXPECT_NEAR(curves.x[lag], std::stod(rows[lag][3]), 1e-11);
  }
  EXPECT_NEAR(chord_length(pores, volume), GetParam().chord_length, 1e-6);
}

std::ostream& operator<<(std::ostream& stream, const Rock& rock) { return stream << rock.name; }

INSTANTIATE_TEST_SUITE_P(Rocks, Published,
                         testing::Values(Rock{"berea", 0, 10.151833},
                                         Rock{"ketton", 1.75, 9.264038}));

}  // namespace
}  // namespace lithify
