// Pairs are counted exactly, 64 in a word: the mask is laid over a shifted copy of itself, and the
// bits set in both are counted. Each task takes a piece small enough to stay in cache for all lags.

#include "lithify/measure/correlation.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

using Word = PackedMask::Word;
using Counts = std::vector<std::int64_t>;  // Pairs of pore voxels, by lag.

constexpr std::int64_t words_per_task = 1024;

/// Runs `add(block, counts)` over blocks of `count` indices, and sums what each adds.
Counts sum_over_blocks(std::int64_t lags, std::int64_t count, std::int64_t block_size,
                       const std::function<void(Range, Counts&)>& add) {
  Counts totals(lags);
  std::mutex mutex;
  const auto run = [&](Range block) {
    Counts counts(lags);
    add(block, counts);
    const std::scoped_lock lock(mutex);
    std::ranges::transform(totals, counts, totals.begin(), std::plus());
  };
  parallel_blocks(count, run, block_size);
  return totals;
}

Counts pairs_along_z(const PackedMask& pores, std::int64_t lags) {
  const std::int64_t depth = pores.shape().z;
  return sum_over_blocks(
      lags, pores.words_per_slice(), words_per_task / 4, [&](Range words, Counts& counts) {
        for (std::int64_t z = 0; z < depth; ++z) {
          for (std::int64_t lag = 0; lag < std::min(lags, depth - z); ++lag) {
            counts[lag] += count_common_bits(pores.row(z, 0) + words.begin,
                                             pores.row(z + lag, 0) + words.begin, words.size());
          }
        }
      });
}

Counts pairs_along_y(const PackedMask& pores, std::int64_t lags) {
  const std::int64_t slice = pores.words_per_slice();
  const std::int64_t row = pores.words_per_row();
  const Word* const all = pores.row(0, 0);
  return sum_over_blocks(
      lags, pores.shape().z * slice, words_per_task, [&](Range words, Counts& counts) {
        for (std::int64_t z = words.begin / slice; z * slice < words.end; ++z) {
          const std::int64_t begin = std::max(words.begin, z * slice);
          for (std::int64_t lag = 0; lag < lags; ++lag) {
            const std::int64_t end = std::min(words.end, (z + 1) * slice - lag * row);
            if (end <= begin) break;
            counts[lag] += count_common_bits(all + begin, all + begin + lag * row, end - begin);
          }
        }
      });
}

Counts pairs_along_x(const PackedMask& pores, std::int64_t lags) {
  const std::int64_t width = pores.words_per_row();
  const auto add_rows = [&](Range rows, Counts& counts) {
    // With the first words of all rows together, then the second and so on, a shift by whole words
    // is an offset, and short rows still fill vectors.
    const std::int64_t height = rows.size();
    const std::int64_t size = height * width;
    std::vector<Word> columns(size + height);
    for (std::int64_t y = 0; y < height; ++y) {
      const Word* const row = pores.row(0, rows.begin + y);
      for (std::int64_t w = 0; w < width; ++w) columns[w * height + y] = row[w];
    }
    std::vector<Word> shifted(size);
    for (std::int64_t bits = 0; bits < std::min<std::int64_t>(lags, 64); ++bits) {
      for (std::int64_t i = 0; i < size; ++i) {
        shifted[i] = columns[i] >> bits | columns[i + height] << 1 << (63 - bits);
      }
      for (std::int64_t lag = bits; lag < lags; lag += 64) {
        const std::int64_t offset = lag / 64 * height;
        counts[lag] += count_common_bits(columns.data(), &shifted[offset], size - offset);
      }
    }
  };
  return sum_over_blocks(lags, pores.shape().z * pores.shape().y, divide_up(words_per_task, width),
                         add_rows);
}

std::int64_t pores_in_rows(const PackedMask& pores, std::int64_t z, Range rows) {
  const Word* const words = pores.row(z, rows.begin);
  return count_common_bits(words, words, rows.size() * pores.words_per_row());
}

std::int64_t pores_at_z(const PackedMask& pores, std::int64_t z) {
  return pores_in_rows(pores, z, {0, pores.shape().y});
}

std::int64_t pores_at_y(const PackedMask& pores, std::int64_t y) {
  std::int64_t count = 0;
  for (std::int64_t z = 0; z < pores.shape().z; ++z) count += pores_in_rows(pores, z, {y, y + 1});
  return count;
}

std::int64_t pores_at_x(const PackedMask& pores, std::int64_t x) {
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < pores.shape().z * pores.shape().y; ++row) {
    count += pores.row(0, row)[x / 64] >> (x % 64) & 1;
  }
  return count;
}

struct AxisCounter {
  std::int64_t Shape::* length;
  Counts (*count_pairs)(const PackedMask&, std::int64_t lags);
  std::int64_t (*pores_at)(const PackedMask&, std::int64_t index);
};

constexpr AxisCounter z_axis{&Shape::z, pairs_along_z, pores_at_z};
constexpr AxisCounter y_axis{&Shape::y, pairs_along_y, pores_at_y};
constexpr AxisCounter x_axis{&Shape::x, pairs_along_x, pores_at_x};

double all_pairs(Shape shape, const AxisCounter& axis, std::int64_t lag) {
  shape.*axis.length -= lag;
  return static_cast<double>(shape.size());
}

std::vector<double> correlation_along(const PackedMask& pores, const AxisCounter& axis,
                                      std::int64_t max_lag) {
  const Counts counts =
      axis.count_pairs(pores, std::min(max_lag, pores.shape().*axis.length - 1) + 1);
  std::vector<double> curve(counts.size());
  for (std::int64_t lag = 0; lag < std::ssize(counts); ++lag) {
    curve[lag] = counts[lag] / all_pairs(pores.shape(), axis, lag);
  }
  return curve;
}

std::optional<double> changes_along(const PackedMask& pores, const AxisCounter& axis) {
  const std::int64_t length = pores.shape().*axis.length;
  if (length < 2) return std::nullopt;
  // Every run of pore voxels ends in two changes, except where it meets a face.
  const std::int64_t runs = pores.pore_count() - axis.count_pairs(pores, 2)[1];
  const std::int64_t changes =
      2 * runs - axis.pores_at(pores, 0) - axis.pores_at(pores, length - 1);
  return changes / all_pairs(pores.shape(), axis, 1);
}

}  // namespace

double porosity(const PackedMask& pores) {
  return static_cast<double>(pores.pore_count()) / pores.shape().size();
}

TwoPointCorrelation two_point_correlation(const PackedMask& pores, StackKind kind,
                                          std::int64_t max_lag) {
  if (max_lag < 0) throw InputError("the longest lag must be 0 or more, not {}", max_lag);
  return {.z = kind == StackKind::volume ? correlation_along(pores, z_axis, max_lag)
                                         : std::vector<double>(),
          .y = correlation_along(pores, y_axis, max_lag),
          .x = correlation_along(pores, x_axis, max_lag)};
}

double chord_length(const PackedMask& pores, StackKind kind, const Spacing& spacing) {
  constexpr int last_lag = 4;
  const TwoPointCorrelation correlation = two_point_correlation(pores, kind, last_lag);
  double fall = 0;
  double squares = 0;
  const auto add_axis = [&](const std::vector<double>& curve, double edge) {
    if (curve.size() <= last_lag) return;
    for (int lag = 1; lag <= last_lag; ++lag) {
      fall += lag * (curve[0] - curve[lag]) / edge;
      squares += lag * lag;
    }
  };
  add_axis(correlation.z, spacing.z);
  add_axis(correlation.y, spacing.y);
  add_axis(correlation.x, spacing.x);
  return fall > 0 ? porosity(pores) * squares / fall : std::numeric_limits<double>::quiet_NaN();
}

PhaseChanges phase_changes(const PackedMask& pores, StackKind kind) {
  return {.z = kind == StackKind::volume ? changes_along(pores, z_axis) : std::nullopt,
          .y = changes_along(pores, y_axis),
          .x = changes_along(pores, x_axis)};
}

}  // namespace lithify
