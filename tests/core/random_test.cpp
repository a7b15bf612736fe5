#include "lithify/core/random.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace lithify {
namespace {

constexpr std::size_t count = 200'003;

std::vector<float> normals(RandomKey key) {
  std::vector<float> values(count);
  fill_normal(values, key);
  return values;
}

/// Kolmogorov and Smirnov's statistic; above 1.95 once in a thousand samples.
template <class Cdf>
double distance_from(std::vector<float> values, Cdf cdf) {
  std::ranges::sort(values);
  double largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    largest = std::max(largest, std::abs(cdf(values[i]) - (i + 0.5) / count));
  }
  return largest * std::sqrt(count);
}

TEST(Random, FollowsItsDistributions) {
  std::vector<float> uniform(count);
  fill_uniform(uniform, RandomKey(1));
  EXPECT_LT(distance_from(uniform, [](double x) { return x; }), 1.95);
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  EXPECT_LT(distance_from(normals(RandomKey(1)), normal_cdf), 1.95);
}

TEST(Random, NeighbouringValuesAndStreamsAreUncorrelated) {
  const RandomKey key(0);
  const auto a = normals(key[0]);
  const auto correlation = [&](const std::vector<float>& b, int lag) {
    return std::inner_product(b.begin() + lag, b.end(), a.begin(), 0.0) / count;
  };
  const double bound = 4 / std::sqrt(count);
  for (const int lag : {1, 2, 8, 256}) EXPECT_NEAR(correlation(a, lag), 0, bound);
  EXPECT_NEAR(correlation(normals(key[1]), 0), 0, bound);
  EXPECT_NEAR(correlation(normals(RandomKey(1)[0]), 0), 0, bound);
  EXPECT_EQ(normals(key[0]), a);
}

}  // namespace
}  // namespace lithify
