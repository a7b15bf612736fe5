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

}  // namespace

void count_patterns(const Grid& plane, std::span<float> shares, std::span<const float> weights,
                    Grid* slopes) {
  const Eigen::Index rows = plane.rows() - 2;
  const float share = 1.0F / static_cast<float>(rows * (plane.cols() - 2));
  const auto gain = [&](unsigned pattern, unsigned bit) {
    const auto weight = [&](unsigned which) {
      return kinds[which] < 0 ? 0 : weights[kinds[which]];
    };
    return share * (weight(pattern | 1U << bit) - weight(pattern & ~(1U << bit)));
  };
  // Every pixel starts as if all round it were plain, and only other windows are visited.
  std::array<std::array<float, 9>, full + 1> changes{};
  if (slopes) {
    std::array<float, 2> plain{};
    for (unsigned bit = 0; bit < 9; ++bit) {
      plain = {plain[0] + gain(0, bit), plain[1] + gain(full, bit)};
      for (unsigned pattern = 0; pattern <= full; ++pattern) {
        changes[pattern][bit] = gain(pattern, bit) - gain((pattern >> bit & 1) * full, bit);
      }
    }
    *slopes += plain[0] + (plain[1] - plain[0]) * plane;
  }
  std::ranges::fill(shares, 0.0F);
  const Eigen::Array<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> columns =
      (plane.topRows(rows) + 2 * plane.middleRows(1, rows) + 4 * plane.bottomRows(rows))
          .cast<int>();
  for (Eigen::Index y = 0; y < rows; ++y) {
    unsigned pattern = columns(y, 0) << 3 | columns(y, 1) << 6;
    for (Eigen::Index x = 0; x + 2 < plane.cols(); ++x) {
      pattern = pattern >> 3 | columns(y, x + 2) << 6;
      if (pattern == 0 || pattern == full) continue;
      shares[kinds[pattern]] += share;
      for (int bit = 0; slopes && bit < 9; ++bit)
        (*slopes)(y + bit % 3, x + bit / 3) += changes[pattern][bit];
    }
  }
}

}  // namespace lithify::solid
