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

/// By how many of the pieces have a value at all.
Verdict judge_absence(const Moments& real, std::size_t real_pieces, const Moments& synthetic,
                      std::size_t synthetic_pieces) {
  const double gap = std::abs(static_cast<double>(real.count) / real_pieces -
                              static_cast<double>(synthetic.count) / synthetic_pieces);
  if (gap >= (synthetic_pieces < 4 ? 0.8 : 0.5)) return Verdict::differs;
  return gap > 0.25 ? Verdict::uncertain : Verdict::matches;
}

/// A rock whose pieces scatter wildly would otherwise hide behind its own deviation.
bool half_lie_far_out(std::span<const double> values, double centre, double spread,
                      bool is_logarithmic) {
  const auto far = std::ranges::count_if(values, [&](double value) {
    return std::abs((is_logarithmic ? std::log(value) : value) - centre) > 6 * spread;
  });
  return values.size() >= 4 && 2 * far >= std::ssize(values);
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
  result.verdict = judge_absence(real, real_values.size(), synthetic, synthetic_values.size());
  if (real.count < 2 || synthetic.count == 0) return result;

  const double gap = synthetic.mean - real.mean;
  const double least = leeway.least_relative * (is_logarithmic ? 1 : std::abs(real.mean));
  const double spread = std::max(leeway.deviations * real.deviation, least);
  result.spreads = gap == 0 ? 0 : gap / spread;
  Verdict by_gap = std::abs(result.spreads) <= 1 ? Verdict::matches : Verdict::close;
  if (std::abs(result.spreads) > 2) {
    const double error =
        std::hypot(real.deviation / std::sqrt(real.count),
                   std::fmax(real.deviation, synthetic.deviation) / std::sqrt(synthetic.count));
    const double chance = student_tail(gap / error, real.count + synthetic.count - 2);
    const bool is_sure = chance < chance_of_false_alarm ||
                         half_lie_far_out(synthetic_values, real.mean,
                                          std::max(spread, real.deviation), is_logarithmic);
    // The mean of a few sections is itself uncertain by more than their spread.
    const bool is_ordinary = chance > 0.02 && std::abs(gap) <= real.deviation;
    if (!is_ordinary) by_gap = is_sure ? Verdict::differs : Verdict::uncertain;
  }
  result.verdict = std::max(result.verdict, by_gap);
  return result;
}

}  // namespace lithify
