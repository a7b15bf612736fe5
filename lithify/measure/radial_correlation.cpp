// A few thousand lags are counted exactly, 64 pairs in a word. Unlike a Fourier transform, which
// gives all lags, that needs no memory beside the mask. Lags with the same x share one shifted copy
// of a block of rows.

#include "lithify/measure/radial_correlation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lithify/measure/block_sums.h"
#include "lithify/measure/crofton.h"
#include "lithify/measure/sample_axes.h"

namespace lithify {
namespace {

using Word = PackedMask::Word;

/// x is not negative, since opposite lags have the same pairs.
struct Lag {
  std::int64_t x = 0;
  std::int64_t z = 0;
  std::int64_t y = 0;

  auto operator<=>(const Lag&) const = default;
};

/// Over half the circle, or at equal angles over three faces of a cube. A swap or a flip of the
/// axes maps either set to itself.
std::vector<Vector3> spread_directions(StackKind kind) {
  using std::numbers::pi;
  std::vector<Vector3> directions;
  if (kind == StackKind::sections) {
    for (int i = 0; i < 32; ++i)
      directions.push_back({0, std::sin(pi * (i + 0.5) / 32), std::cos(pi * (i + 0.5) / 32)});
    return directions;
  }
  const double near = std::tan(pi / 10);
  const double far = std::tan(pi / 5);
  for (const double u : {-far, -near, 0.0, near, far}) {
    for (const double v : {-far, -near, 0.0, near, far}) {
      const double w = 1 / std::sqrt(1 + (u * u + v * v));
      directions.insert(directions.end(),
                        {{w, u * w, v * w}, {v * w, w, u * w}, {u * w, v * w, w}});
    }
  }
  return directions;
}

/// For each distance, the lags that stand for it. Near 0, several directions give the same lag.
std::vector<std::vector<Lag>> choose_lags(const Shape& shape, StackKind kind,
                                          const Spacing& spacing, std::int64_t max_lag) {
  const std::vector<Vector3> directions = spread_directions(kind);
  std::vector<std::vector<Lag>> shells;
  for (std::int64_t i = 0; i <= max_lag; ++i) {
    std::vector<Lag> shell;
    for (const auto& [z, y, x] : directions) {
      const double distance = std::copysign(i * shortest_edge(spacing, kind), x);
      const Lag lag{.x = std::llround(distance * x / spacing.x),
                    .z = z == 0 ? 0 : std::llround(distance * z / spacing.z),
                    .y = std::llround(distance * y / spacing.y)};
      if (std::abs(lag.z) <= shape.z / 2 && std::abs(lag.y) <= shape.y / 2 &&
          lag.x <= shape.x / 2) {
        shell.push_back(lag);
      }
    }
    if (shell.empty()) break;
    shells.push_back(shell);
  }
  return shells;
}

/// Moves every voxel of some rows `lag` places towards their start.
void shift_rows(const Word* rows, std::int64_t width, std::int64_t lag, std::span<Word> shifted) {
  const std::int64_t words = lag / 64;
  const std::int64_t bits = lag % 64;
  // All rows as one, and then the ends, where the next row has come in.
  const std::int64_t size = std::ssize(shifted);
  for (std::int64_t i = 0; i < size - words; ++i) {
    shifted[i] = rows[i + words] >> bits | rows[i + words + 1] << 1 << (63 - bits);
  }
  for (std::int64_t end = width; end <= size; end += width) {
    shifted[end - words - 1] = rows[end - 1] >> bits;
  }
  for (std::int64_t w = width - words; w < width; ++w) {
    for (std::int64_t i = w; i < size; i += width) shifted[i] = 0;
  }
}

/// `lags` is sorted.
Counts count_pairs(const PackedMask& pores, const std::vector<Lag>& lags, const Monitor& monitor) {
  const Shape& shape = pores.shape();
  const std::int64_t width = pores.words_per_row();
  const std::int64_t height = divide_up(2048, width);
  // Tasks run along z first, so that those that follow each other read the same rows.
  const auto add_block = [&](Range task, Counts& counts) {
    const std::int64_t z = task.begin % shape.z;
    const std::int64_t top = task.begin / shape.z * height;
    const std::int64_t bottom = std::min(top + height, shape.y);
    std::vector<Word> shifted((bottom - top) * width);
    for (std::size_t i = 0; i < lags.size(); ++i) {
      const Lag& lag = lags[i];
      if (i == 0 || lag.x != lags[i - 1].x) shift_rows(pores.row(z, top), width, lag.x, shifted);
      const Range rows{std::max(top, lag.y), std::min(bottom, shape.y + lag.y)};
      if (z < lag.z || z >= shape.z + lag.z || rows.size() <= 0) continue;
      counts[i] = count_common_bits(&shifted[(rows.begin - top) * width],
                                    pores.row(z - lag.z, rows.begin - lag.y), rows.size() * width);
    }
  };
  return sum_over_blocks(std::ssize(lags), shape.z * divide_up(shape.y, height), 1, add_block,
                         monitor, "Correlating");
}

}  // namespace

RadialCorrelation radial_correlation(const PackedMask& pores, StackKind kind,
                                     const Spacing& spacing, std::int64_t max_lag,
                                     const Monitor& monitor) {
  check_max_lag(max_lag);
  const Shape& shape = pores.shape();
  const auto shells = choose_lags(shape, kind, spacing, max_lag);
  std::vector<Lag> lags;
  for (const auto& shell : shells) lags.insert(lags.end(), shell.begin(), shell.end());
  std::ranges::sort(lags);
  lags.erase(std::ranges::unique(lags).begin(), lags.end());
  const Counts counts = count_pairs(pores, lags, monitor);

  RadialCorrelation result;
  for (const auto& shell : shells) {
    double distance = 0;
    double probability = 0;
    for (const Lag& lag : shell) {
      const Shape overlap{shape.z - std::abs(lag.z), shape.y - std::abs(lag.y), shape.x - lag.x};
      const std::int64_t pairs = counts[std::ranges::lower_bound(lags, lag) - lags.begin()];
      probability += static_cast<double>(pairs) / overlap.size();
      distance += length({lag.z * spacing.z, lag.y * spacing.y, lag.x * spacing.x});
    }
    distance /= shell.size();
    // Coarse voxels, or lags dropping out at the faces, can keep the distance from growing.
    if (!result.distance.empty() && distance <= result.distance.back()) continue;
    result.distance.push_back(distance);
    result.probability.push_back(probability / shell.size());
  }
  return result;
}

}  // namespace lithify
