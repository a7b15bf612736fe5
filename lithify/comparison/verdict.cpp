#include "lithify/comparison/verdict.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace lithify {
namespace {

/// Low, since a comparison judges some thirty properties and one is enough to fail it.
constexpr double chance_of_false_alarm = 0.002;

struct Moments {
  std::int64_t count = 0;
  double mean = 0;
  double deviation = 0;
};

Moments moments_of(std::span<const double> values, bool is_logarithmic) {
  Moments moments;
  double squares = 0;
  for (const double given : values) {
    const double value = is_logarithmic ? std::log(given) : given;
    if (!std::isfinite(value)) continue;
    const double step = value - moments.mean;
    moments.mean += step / ++moments.count;
    squares += step * (value - moments.mean);
  }
  if (moments.count == 0) moments.mean = NAN;
  moments.deviation = moments.count > 1 ? std::sqrt(squares / (moments.count - 1)) : NAN;
  return moments;
}

Sampled summarise(const Moments& moments, bool is_logarithmic) {
  const auto at = [&](double offset) {
    return is_logarithmic ? std::exp(moments.mean + offset) : moments.mean + offset;
  };
  return {moments.count, at(0), at(-moments.deviation), at(moments.deviation)};
}

/// Where a side has too few values for a mean and a spread, only their absence can be compared.
Verdict judge_absence(const Moments& real, std::size_t real_pieces, const Moments& synthetic,
                      std::size_t synthetic_pieces) {
  const double gap = std::abs(static_cast<double>(real.count) / real_pieces -
                              static_cast<double>(synthetic.count) / synthetic_pieces);
  if (gap == 0 && real.count == 0) return Verdict::matches;
  return gap > 0.75 ? Verdict::differs : Verdict::uncertain;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr auto names =
      std::to_array<std::string_view>({"prediction", "matches", "close", "uncertain", "differs"});
  return names.at(static_cast<std::size_t>(verdict));
}

Sampled summarise(std::span<const double> values, bool is_logarithmic) {
  return summarise(moments_of(values, is_logarithmic), is_logarithmic);
}

double student_tail(double t, std::int64_t degrees_of_freedom) {
  // Abramowitz and Stegun, 26.7.3 and 26.7.4.
  const double angle = std::atan(std::abs(t) / std::sqrt(degrees_of_freedom));
  const bool is_odd = degrees_of_freedom % 2 == 1;
  double term = is_odd ? std::cos(angle) : 1;
  double sum = 0;
  for (std::int64_t k = is_odd ? 3 : 2; k <= degrees_of_freedom; k += 2) {
    sum += term;
    term *= std::pow(std::cos(angle), 2) * (k - 1) / k;
  }
  sum *= std::sin(angle);
  return 1 - (is_odd ? 2 / std::numbers::pi * (angle + sum) : sum);
}

Judgement judge(std::span<const double> real_values, std::span<const double> synthetic_values,
                bool is_logarithmic, const Leeway& leeway) {
  const Moments real = moments_of(real_values, is_logarithmic);
  const Moments synthetic = moments_of(synthetic_values, is_logarithmic);
  Judgement result{summarise(real, is_logarithmic), summarise(synthetic, is_logarithmic), NAN};
  if (real_values.empty()) return result;
  if (real.count < 2 || synthetic.count == 0) {
    result.verdict = judge_absence(real, real_values.size(), synthetic, synthetic_values.size());
    return result;
  }
  const double gap = synthetic.mean - real.mean;
  const double least = leeway.least_relative * (is_logarithmic ? 1 : std::abs(real.mean));
  result.spreads = gap == 0 ? 0 : gap / std::max(leeway.deviations * real.deviation, least);
  const double error =
      std::hypot(real.deviation / std::sqrt(real.count),
                 std::fmax(real.deviation, synthetic.deviation) / std::sqrt(synthetic.count));
  if (std::abs(result.spreads) <= 2) {
    result.verdict = std::abs(result.spreads) <= 1 ? Verdict::matches : Verdict::close;
  } else {
    const double chance = student_tail(gap / error, real.count + synthetic.count - 2);
    result.verdict = chance < chance_of_false_alarm ? Verdict::differs : Verdict::uncertain;
  }
  return result;
}

}  // namespace lithify
