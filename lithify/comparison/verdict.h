#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

namespace lithify {

/// From the best to the worst. A spread is the standard deviation between the real rock's pieces.
enum class Verdict {
  prediction,  ///< The real rock does not show it.
  matches,     ///< The means are within one spread.
  close,       ///< Within two.
  uncertain,   ///< Further apart, but chance could do that to so few pieces.
  differs,
};

std::string_view to_string(Verdict verdict);

/// Of the values that are defined. For a logarithmic quantity the mean is geometric, and `low` and
/// `high` are a factor from it.
struct Sampled {
  std::int64_t count = 0;
  double mean = 0;  ///< NaN without values.
  double low = 0;   ///< One standard deviation below. NaN with fewer than two values.
  double high = 0;
};

Sampled summarise(std::span<const double> values, bool is_logarithmic);

struct Judgement {
  Sampled real{};
  Sampled synthetic{};
  double spreads = 0;  ///< From the real mean to the synthetic one; NaN if either is missing.
  Verdict verdict = Verdict::prediction;

  /// Of the means, over the size of the real one.
  double difference() const { return (synthetic.mean - real.mean) / std::abs(real.mean); }
};

/// What counts as one spread.
struct Leeway {
  double deviations = 1;         ///< Of the real pieces,
  double least_relative = 0.01;  ///< or this share of their mean if that is more.
};

/// Values that are not finite are left out of the means, and the two sides' shares of them are
/// judged as well.
Judgement judge(std::span<const double> real, std::span<const double> synthetic,
                bool is_logarithmic, const Leeway& leeway = {});

/// The chance that Student's t exceeds `t` in size.
double student_tail(double t, std::int64_t degrees_of_freedom);

}  // namespace lithify
