#include "lithify/transport/transport.h"

#include <cmath>
#include <numbers>

#include "lithify/core/parallel.h"
#include "lithify/transport/stokes.h"
#include "tests/support.h"

namespace lithify {
namespace {

using std::numbers::pi;
using testing::HasSubstr;
using testing::ThrowsMessage;
using IsPore = std::function<bool(std::int64_t z, std::int64_t y, std::int64_t x)>;

Mask pores_where(const Shape& shape, const IsPore& is_pore) {
  return draw({.shape = shape, .type = DataType::boolean}, is_pore);
}

AxisTransport along_x(const Mask& pores, TransportOptions options = {},
                      const Spacing& spacing = {}) {
  options.axes = {.x = true};
  const auto result = solve_transport(pores, spacing, options).x;
  if (!result) throw std::logic_error("the sample does not percolate");
  return *result;
}

/// Round grains at random places.
bool between_grains(std::int64_t z, std::int64_t y, std::int64_t x) {
  for (int grain = 0; grain < 110; ++grain) {
    const RandomKey key = RandomKey(7)[grain];
    if (std::hypot(z - key[0].below(30), y - key[1].below(30), x - key[2].below(30)) < 4.3) {
      return false;
    }
  }
  return true;
}

/// Boussinesq's series for the mean velocity in a duct of a by b under a unit gradient.
double duct_permeability(double a, double b) {
  double sum = 0;
  for (int n = 1; n < 99; n += 2) sum += std::tanh(n * pi * b / (2 * a)) / std::pow(n, 5);
  return a * a / 12 * (1 - 192 * a / (std::pow(pi, 5) * b) * sum);
}

TEST(Transport, SlitsOfEveryWidthAreExact) {
  for (const int width : {1, 2, 3, 4, 7, 20}) {
    const Mask slit =
        pores_where({width + 3, 4, 9}, [&](auto z, auto, auto) { return z >= 1 && z <= width; });
    const double porosity = width / (width + 3.0);
    const AxisTransport result = along_x(slit, {.sides = SideWalls::slip});
    EXPECT_NEAR(result.permeability / (porosity * width * width / 12), 1, 1e-5) << width;
    EXPECT_NEAR(result.formation_factor * porosity, 1, 1e-5);
    EXPECT_NEAR(result.tortuosity, 1, 1e-5);
    EXPECT_NEAR(result.hydraulic_tortuosity, 1, 1e-3);
  }
}

TEST(Transport, AMirrorSideDoublesTheSlit) {
  const Mask half = pores_where({4, 3, 6}, [](auto z, auto, auto) { return z < 3; });
  EXPECT_NEAR(along_x(half, {.sides = SideWalls::slip}).permeability, 0.75 * 36 / 12, 1e-4);
}

TEST(Transport, SquareDuctsFollowTheSeries) {
  for (const auto& [side, error] : {std::pair(4, 0.07), {8, 0.02}, {16, 0.005}, {40, 0.001}}) {
    // The sides of the box are its walls.
    const Mask duct = pores_where({side, side, 5}, [](auto, auto, auto) { return true; });
    EXPECT_NEAR(along_x(duct).permeability / duct_permeability(side, side), 1, error) << side;
  }
}

TEST(Transport, VoxelsNeedNotBeCubes) {
  const Mask duct = pores_where({48, 40, 6}, [](auto, auto, auto) { return true; });
  const AxisTransport result = along_x(duct, {}, {.z = 1e-3, .y = 3e-3, .x = 11e-3});
  EXPECT_NEAR(result.permeability / duct_permeability(0.048, 0.12), 1, 0.004);
  EXPECT_NEAR(result.formation_factor, 1, 1e-5);
}

TEST(Transport, ASimpleCubicArrayOfSpheresHasItsPublishedDragAndConductivity) {
  // Zick and Homsy (1982): the drag on a sphere over Stokes's, by solid fraction.
  for (const auto& [solid, drag] : {std::pair(0.125, 4.292), {0.343, 15.4}}) {
    constexpr std::int64_t period = 96;
    const double radius = period * std::cbrt(3 * solid / (4 * pi));
    // A quarter of the cell, between mirror planes.
    const Mask pores =
        pores_where({period / 2, period / 2, 4 * period}, [&](auto z, auto y, auto x) {
          return std::hypot(z + 0.5, y + 0.5, x % period + 0.5 - period / 2.0) > radius;
        });
    const AxisTransport result = along_x(pores, {.sides = SideWalls::slip});
    EXPECT_NEAR(result.permeability * 6 * pi * radius * drag / std::pow(period, 3), 1, 0.02);
    const double rayleigh = 1 - 3 * solid / (2 + solid - 0.3938 * std::pow(solid, 10.0 / 3));
    EXPECT_NEAR(result.formation_factor * rayleigh, 1, 0.02);
  }
}

TEST(Transport, DeadEndsAndSealedPoresCarryNothing) {
  const auto in_duct = [](auto z, auto y, auto) { return z < 8 && y < 8; };
  const Mask duct = pores_where({8, 40, 40}, in_duct);
  const Mask branched = pores_where({8, 40, 40}, [&](auto z, auto y, auto x) {
    const bool in_neck = z == 4 && x == 20 && y < 20;
    const bool in_chamber = y >= 20 && y < 30 && x > 5 && x < 35;
    const bool open_to_inlet_only = y > 32 && x < 30;
    return in_duct(z, y, x) || in_neck || in_chamber || open_to_inlet_only;
  });
  const AxisTransport plain = along_x(duct);
  const AxisTransport result = along_x(branched);
  EXPECT_NEAR(result.formation_factor, 5, 1e-4);
  EXPECT_NEAR(result.permeability / plain.permeability, 1, 0.002);
  EXPECT_GT(result.tortuosity, 2);
}

TEST(Transport, ATightThroatBetweenLargeChambersSetsTheFlow) {
  const auto with_throat = [](int length) {
    return along_x(pores_where({60, 60, 120 + length},
                               [&](auto z, auto y, auto x) {
                                 return x < 60 || x >= 60 + length || (z == 30 && y == 30);
                               }),
                   {.tolerance = 1e-5});
  };
  const AxisTransport shorter = with_throat(20);
  const AxisTransport longer = with_throat(40);
  // Each further voxel of throat adds its own resistance: 1 to current, and 4 walls of 6 to flow.
  EXPECT_NEAR((160 * longer.formation_factor - 140 * shorter.formation_factor) / 3600, 20, 0.002);
  EXPECT_NEAR((160 / longer.permeability - 140 / shorter.permeability) / 3600, 20 * 24, 0.05);
}

TEST(Transport, OnlySpannedAxesHaveAResult) {
  // Along y, the pores touch only at edges.
  const Transport result =
      solve_transport(pores_where({6, 6, 6}, [](auto z, auto y, auto) { return z == y; }));
  EXPECT_FALSE(result.z || result.y);
  EXPECT_TRUE(result.x);
  EXPECT_FALSE(solve_transport(pores_where({4, 4, 4}, [](auto...) { return false; })).x);
}

TEST(Transport, FlipsAndSwapsOfAxesChangeNothing) {
  const AxisTransport expected = along_x(pores_where({25, 28, 30}, between_grains));
  const Mask turned = pores_where(
      {30, 25, 28}, [](auto z, auto y, auto x) { return between_grains(24 - y, x, 29 - z); });
  const AxisTransport result = solve_transport(turned).z.value_or(AxisTransport());
  EXPECT_NEAR(result.permeability / expected.permeability, 1, 1e-5);
  EXPECT_NEAR(result.formation_factor / expected.formation_factor, 1, 1e-5);
  EXPECT_NEAR(result.hydraulic_tortuosity / expected.hydraulic_tortuosity, 1, 1e-3);
}

TEST(Transport, ThreadsChangeNoDigit) {
  const Mask pores = pores_where({40, 40, 40}, between_grains);
  const int threads = thread_count();
  set_thread_count(1);
  const AxisTransport alone = along_x(pores);
  set_thread_count(3);
  const AxisTransport shared = along_x(pores);
  set_thread_count(threads);
  EXPECT_EQ(alone.permeability, shared.permeability);
  EXPECT_EQ(alone.formation_factor, shared.formation_factor);
}

TEST(Transport, TheErrorIsAboutTheSquareOfTheResidual) {
  const Mask pores = pores_where({30, 30, 30}, between_grains);
  const AxisTransport tight = along_x(pores, {.tolerance = 1e-6});
  const AxisTransport loose = along_x(pores, {.tolerance = 0.03});
  EXPECT_LE(tight.flow.residual, 1e-6);
  EXPECT_GT(loose.flow.residual, 0.003);
  EXPECT_NEAR(loose.permeability / tight.permeability, 1, 5 * std::pow(loose.flow.residual, 2));
  EXPECT_NEAR(loose.formation_factor / tight.formation_factor, 1,
              5 * std::pow(loose.conduction.residual, 2));
}

TEST(Transport, ThePreconditionerChangesTheWorkButNotTheResult) {
  const PoreClusters clusters(pores_where({24, 24, 24}, between_grains), StackKind::volume);
  const PoreGrid grid(clusters, Axis::x, {});
  const TransportOptions options{.tolerance = 1e-4, .max_iterations = 50'000};
  const Flow fast = solve_stokes(grid, options, {});
  const Flow plain = solve_stokes(grid, options, {}, Preconditioner::none);
  EXPECT_NEAR(fast.permeability / plain.permeability, 1, 1e-4);
  EXPECT_LT(10 * fast.convergence.iterations, plain.convergence.iterations);
}

TEST(Transport, ASolveThatDoesNotConvergeGivesNoNumber) {
  const Mask pores = pores_where({30, 30, 30}, between_grains);
  EXPECT_THAT([&] { along_x(pores, {.max_iterations = 5}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("along x did not converge")));
  EXPECT_THROW(solve_transport(pores, {}, {}, {.should_stop = [] { return true; }}), Cancelled);
}

TEST(Transport, OpenWaterBetweenMirrorsIsRefused) {
  const Mask water = pores_where({4, 4, 4}, [](auto...) { return true; });
  EXPECT_THAT(refusal([&] { along_x(water, {.sides = SideWalls::slip}); }),
              HasSubstr("nothing holds the flow back"));
}

}  // namespace
}  // namespace lithify
