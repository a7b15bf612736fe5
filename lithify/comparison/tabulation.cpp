#include "lithify/comparison/tabulation.h"

#include <algorithm>
#include <cmath>

namespace lithify {
namespace {

std::vector<double> readings_at(std::span<const Profile> profiles, std::size_t index) {
  std::vector<double> values;
  for (const Profile& profile : profiles) values.push_back(profile.readings.at(index).value);
  return values;
}

double value_at(const Curve& curve, double x) {
  const std::size_t after = std::ranges::upper_bound(curve.x, x) - curve.x.begin();
  if (after == 0) return curve.y.front();
  if (after == curve.x.size()) return curve.y.back();
  const double share = (x - curve.x[after - 1]) / (curve.x[after] - curve.x[after - 1]);
  return std::lerp(curve.y[after - 1], curve.y[after], share);
}

Band band_at(std::span<const Profile> profiles, std::size_t index) {
  std::vector<const Curve*> curves;
  for (const Profile& profile : profiles) {
    if (!profile.curves.at(index).x.empty()) curves.push_back(&profile.curves[index]);
  }
  if (curves.empty()) return {};
  const auto reach = [](const Curve* curve) { return curve->x.back() - curve->x.front(); };
  Band band{std::ranges::max(curves, {}, reach)->x};
  for (const double x : band.x) {
    std::vector<double> values(curves.size());
    std::ranges::transform(curves, values.begin(),
                           [&](auto* curve) { return value_at(*curve, x); });
    const Sampled sampled = summarise(values, false);
    band.mean.push_back(sampled.mean);
    band.deviation.push_back(sampled.count > 1 ? sampled.high - sampled.mean : 0);
  }
  return band;
}

}  // namespace

void tabulate(std::span<const Profile> real, std::span<const Profile> synthetic,
              std::optional<Plane> plane, const Leeway& leeway, Comparison& comparison) {
  const Profile& first = synthetic.front();
  for (std::size_t i = 0; i < first.readings.size(); ++i) {
    ComparedProperty property{first.readings[i].quantity, plane, readings_at(real, i),
                              readings_at(synthetic, i)};
    if (real.empty() && !property.quantity.needs_volume) continue;
    property.judgement =
        judge(property.real, property.synthetic, property.quantity.is_logarithmic, leeway);
    comparison.properties.push_back(std::move(property));
  }
  for (std::size_t i = 0; i < first.curves.size(); ++i) {
    const CurveKind& kind = first.curves[i].kind;
    if (real.empty() && !kind.needs_volume) continue;
    comparison.curves.push_back({kind, plane, band_at(real, i), band_at(synthetic, i)});
  }
}

}  // namespace lithify
