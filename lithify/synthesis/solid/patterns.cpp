#include "lithify/synthesis/solid/patterns.h"

#include <algorithm>
#include <array>

namespace lithify::solid {
namespace {

// Bit 3 x + y of a pattern is the pixel in column x and row y.
constexpr unsigned full = 511;

/// -1 for the two plain patterns.
constexpr std::array<int, full + 1> kinds = [] {
  std::array<int, full + 1> result{};
  result.fill(-1);
  int next = 0;
  for (unsigned pattern = 1; pattern < full; ++pattern) {
    if (result[pattern] >= 0) continue;
    for (unsigned symmetry = 0; symmetry < 8; ++symmetry) {
      unsigned turned = 0;
      for (unsigned bit = 0; bit < 9; ++bit) {
        const unsigned x = (symmetry & 1) != 0 ? 2 - bit / 3 : bit / 3;
        const unsigned y = (symmetry & 2) != 0 ? 2 - bit % 3 : bit % 3;
        turned |= (pattern >> bit & 1) << ((symmetry & 4) != 0 ? 3 * y + x : 3 * x + y);
      }
      result[turned] = next;
    }
    ++next;
  }
  return result;
}();
static_assert(std::ranges::max(kinds) == pattern_kinds - 1);

using Patterns = Eigen::Array<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Patterns patterns_in(const Grid& plane, Eigen::Index step) {
  const Eigen::Index side = plane.rows() - 2 * step;
  const Grid columns =
      plane.topRows(side) + 2 * plane.middleRows(step, side) + 4 * plane.bottomRows(side);
  return (columns.leftCols(side) + 8 * columns.middleCols(step, side) +
          64 * columns.rightCols(side))
      .cast<int>();
}

}  // namespace

void count_patterns(const Grid& plane, Eigen::Index step, std::span<float> shares,
                    std::span<const float> weights, Grid* slopes) {
  const Patterns patterns = patterns_in(plane, step);
  const float share = 1.0F / static_cast<float>(patterns.size());
  // Neighbours are often alike, and would wait for each other at one counter.
  std::array<std::array<int, full + 1>, 4> counts{};
  for (Eigen::Index i = 0; i < patterns.size(); ++i) ++counts[i % 4][patterns(i)];
  std::ranges::fill(shares, 0.0F);
  std::array<float, full + 1> values{};
  for (unsigned pattern = 1; pattern < full; ++pattern) {
    for (const auto& part : counts) shares[kinds[pattern]] += share * part[pattern];
    if (slopes) values[pattern] = share * weights[kinds[pattern]];
  }
  for (int bit = 0; slopes && bit < 9; ++bit) {
    std::array<float, full + 1> gains{};
    for (unsigned pattern = 0; pattern <= full; ++pattern)
      gains[pattern] = values[pattern | 1U << bit] - values[pattern & ~(1U << bit)];
    slopes->block(bit % 3 * step, bit / 3 * step, patterns.rows(), patterns.cols()) +=
        patterns.unaryExpr([&](int pattern) { return gains[pattern]; });
  }
}

}  // namespace lithify::solid
