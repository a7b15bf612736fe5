#include "lithify/pores/attributes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "lithify/core/monitored_blocks.h"
#include "lithify/pores/geodesic.h"
#include "lithify/pores/moments.h"
#include "lithify/pores/outline.h"

namespace lithify {
namespace {

using std::numbers::pi;

/// The direct measurements of one pore, in pixels, from which the attributes follow.
struct Pore : OutlineMeasures {
  Ellipse ellipse{};
  Moments moments{};
  double area = 0;
  double diameter = 0;
  double perimeter = 0;
  double holes = 0;
  double radius = 0;
  double geodesic = 0;
  double misfit = 0;
  bool border = false;
};

constexpr double square(double x) { return x * x; }

double hu_2(const Moments& m) { return (square(m.xx - m.yy) + 4 * square(m.xy)) / square(m.area); }

double hu_3(const Moments& m) {
  return (square(m.xxx - 3 * m.xyy) + square(3 * m.xxy - m.yyy)) / (m.area * square(m.area));
}

struct Definition {
  PoreAttribute column;
  double (*value)(const Pore&);
};

constexpr std::size_t record_count = 5;  // The columns that locate a pore and are no attributes.
constexpr auto definitions = std::to_array<Definition>({
    {{"centroid_x"}, [](const Pore& p) { return p.moments.x; }},
    {{"centroid_y"}, [](const Pore& p) { return p.moments.y; }},
    {{"orientation"}, [](const Pore& p) { return p.ellipse.degrees; }},
    {{"border"}, [](const Pore& p) { return p.border ? 1.0 : 0.0; }},
    {{"pixels"}, [](const Pore& p) { return p.area; }},
    // Size
    {{"area", 2}, [](const Pore& p) { return p.area; }},
    {{"filled_area", 2}, [](const Pore& p) { return p.filled_area; }},
    {{"convex_area", 2}, [](const Pore& p) { return p.convex_area; }},
    {{"perimeter", 1}, [](const Pore& p) { return p.perimeter; }},
    {{"convex_perimeter", 1}, [](const Pore& p) { return p.convex_perimeter; }},
    {{"equivalent_diameter", 1}, [](const Pore& p) { return p.diameter; }},
    {{"feret_max", 1}, [](const Pore& p) { return p.feret_max; }},
    {{"feret_min", 1}, [](const Pore& p) { return p.feret_min; }},
    {{"major_axis", 1}, [](const Pore& p) { return p.ellipse.major_axis; }},
    {{"minor_axis", 1}, [](const Pore& p) { return p.ellipse.minor_axis; }},
    {{"inscribed_radius", 1}, [](const Pore& p) { return p.radius; }},
    {{"geodesic_length", 1}, [](const Pore& p) { return p.geodesic; }},
    // Elongation
    {{"axis_ratio"}, [](const Pore& p) { return p.ellipse.major_axis / p.ellipse.minor_axis; }},
    {{"eccentricity"}, [](const Pore& p) { return p.ellipse.eccentricity; }},
    {{"feret_ratio"}, [](const Pore& p) { return p.feret_max / p.feret_min; }},
    {{"rectangle_ratio"}, [](const Pore& p) { return p.rectangle_ratio; }},
    {{"roundness"}, [](const Pore& p) { return square(p.diameter / p.feret_max); }},
    {{"geodesic_elongation"}, [](const Pore& p) { return square(p.geodesic / p.diameter); }},
    {{"inscribed_ratio"}, [](const Pore& p) { return 2 * p.radius / p.diameter; }},
    {{"hu_1"}, [](const Pore& p) { return (p.moments.xx + p.moments.yy) / p.area; }},
    {{"hu_2"}, [](const Pore& p) { return hu_2(p.moments); }},
    // Irregularity
    {{"circularity"}, [](const Pore& p) { return 4 * pi * p.area / square(p.perimeter); }},
    {{"solidity"}, [](const Pore& p) { return p.area / p.convex_area; }},
    {{"convexity"}, [](const Pore& p) { return p.convex_perimeter / p.perimeter; }},
    {{"rectangularity"}, [](const Pore& p) { return p.area / p.rectangle_area; }},
    {{"hole_fraction"}, [](const Pore& p) { return (p.filled_area - p.area) / p.filled_area; }},
    {{"hole_count"}, [](const Pore& p) { return p.holes; }},
    {{"tortuosity"}, [](const Pore& p) { return p.geodesic / p.feret_max; }},
    {{"radial_variation"}, [](const Pore& p) { return p.radial_variation; }},
    {{"ellipse_misfit"}, [](const Pore& p) { return p.misfit; }},
    {{"concavity_depth"}, [](const Pore& p) { return p.concavity / p.diameter; }},
    {{"hu_3"}, [](const Pore& p) { return hu_3(p.moments); }},
});

/// Crofton's formula counts where lines of four directions enter the pore. Along each direction
/// that is the area less the pairs of neighbouring pixels. The same pass gives Euler's number.
void count_crossings(Component component, Pore& pore) {
  std::int64_t contacts = 0;
  std::int64_t vertical_pairs = 0;
  std::int64_t diagonal_pairs = 0;
  for_touching_runs(component, [&](std::size_t upper, std::size_t lower) {
    const auto overlap = [&](std::int32_t shift) {
      return std::max(0, std::min(component[upper].end + shift, component[lower].end) -
                             std::max(component[upper].begin + shift, component[lower].begin));
    };
    ++contacts;
    vertical_pairs += overlap(0);
    diagonal_pairs += overlap(-1) + overlap(1);
  });
  const std::int64_t runs = std::ssize(component);
  const double straight = pore.area + static_cast<double>(runs - vertical_pairs);
  const double diagonal = 2 * pore.area - static_cast<double>(diagonal_pairs);
  pore.perimeter = pi / 4 * (straight + diagonal / std::numbers::sqrt2);
  pore.holes = static_cast<double>(1 - runs + contacts);
}

class PoreGauge {
 public:
  Pore measure(Component component, const Shape& image) {
    const Moments moments = moments_of(component);
    PoreRaster raster(component);
    Pore pore{outline_.measure(raster, moments), ellipse_of(moments), moments, moments.area};
    pore.diameter = std::sqrt(4 * pore.area / pi);
    count_crossings(component, pore);
    pore.misfit = share_outside_ellipse(component, moments);
    // Both are found between pixel centres, half a pixel from the wall.
    pore.radius = std::sqrt(raster.largest_squared_distance(distance_)) - 0.5;
    pore.geodesic = std::max(geodesic_.length(raster, moments) + 1, pore.feret_max);
    const auto [y, x] = bounds_of(component);
    pore.border = y.begin == 0 || x.begin == 0 || y.end == image.y || x.end == image.x;
    return pore;
  }

 private:
  OutlineTracer outline_;
  GeodesicFinder geodesic_;
  LineDistance distance_;
};

double round_to_ten_digits(double value) {
  // Powers of ten are exact up to 1e22, which leaves values under 1e-13 with fewer digits.
  static constexpr auto powers = [] {
    std::array<double, 23> result{1};
    for (std::size_t i = 1; i < result.size(); ++i) result[i] = 10 * result[i - 1];
    return result;
  }();
  const double size = std::abs(value);
  const auto* scale = std::find_if(powers.begin() + (size < 100 ? 8 : 0), powers.end() - 1,
                                   [&](double power) { return size * power >= 1e9 || size == 0; });
  return std::rint(value * *scale) / *scale;
}

}  // namespace

std::span<const PoreAttribute> pore_attributes() {
  static constexpr auto attributes = [] {
    std::array<PoreAttribute, definitions.size() - record_count> result{};
    for (std::size_t i = 0; i < result.size(); ++i)
      result[i] = definitions[record_count + i].column;
    return result;
  }();
  return attributes;
}

Table measure_pores(const Components& pores, double pixel_size, const Monitor& monitor,
                    const std::optional<SampleMask>& inside) {
  std::vector<Numbers> values(definitions.size(), Numbers(pores.size()));
  const std::array units{1.0, pixel_size, square(pixel_size)};
  monitored_blocks(pores.size(), 128, monitor, "Measuring pores", [&](Range chunk) {
    PoreGauge gauge;
    for (std::int64_t row = chunk.begin; row < chunk.end; ++row) {
      Pore pore = gauge.measure(pores[row], pores.shape);
      const auto is_at_rim = [&](const Run& run) { return inside && inside->is_at_rim(0, run); };
      pore.border = pore.border || std::ranges::any_of(pores[row], is_at_rim);
      for (std::size_t i = 0; i < definitions.size(); ++i) {
        const auto& [column, value] = definitions[i];
        values[i][row] = round_to_ten_digits(value(pore) * units[column.length_power]);
      }
    }
  });
  Table table;
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    table.columns.push_back({std::string(definitions[i].column.name), std::move(values[i])});
  }
  return table;
}

}  // namespace lithify
