// Pairs are counted exactly, 64 in a word: the mask is laid over a shifted copy of itself, and the
// bits set in both are counted. Each task takes a piece small enough to stay in cache for all lags.

#include "lithify/measure/pair_counts.h"

#include <algorithm>

#include "lithify/measure/block_sums.h"

namespace lithify {
namespace {

using Word = PackedMask::Word;

constexpr std::int64_t words_per_task = 1024;

void add_over_blocks(Counts& totals, std::int64_t count, std::int64_t block_size,
                     const std::function<void(Range, Counts&)>& add) {
  const Counts sums = sum_over_blocks(std::ssize(totals), count, block_size, add);
  std::ranges::transform(totals, sums, totals.begin(), std::plus());
}

/// Pairs that start in `first` and end in `second`, whose slices begin `offset` later.
void add_pairs_along_z(const PackedMask& first, const PackedMask& second, std::int64_t offset,
                       Counts& totals) {
  const auto add_words = [&](Range words, Counts& counts) {
    for (std::int64_t z = 0; z < first.shape().z; ++z) {
      const std::int64_t end = std::min(std::ssize(counts), offset + second.shape().z - z);
      for (std::int64_t lag = std::max<std::int64_t>(offset - z, 0); lag < end; ++lag) {
        counts[lag] +=
            count_common_bits(first.row(z, 0) + words.begin,
                              second.row(z + lag - offset, 0) + words.begin, words.size());
      }
    }
  };
  add_over_blocks(totals, first.words_per_slice(), words_per_task / 4, add_words);
}

void add_pairs_along_y(const PackedMask& pores, Counts& totals) {
  const std::int64_t lags = std::ssize(totals);
  const std::int64_t slice = pores.words_per_slice();
  const std::int64_t row = pores.words_per_row();
  const Word* const all = pores.row(0, 0);
  add_over_blocks(
      totals, pores.shape().z * slice, words_per_task, [&](Range words, Counts& counts) {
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

void add_pairs_along_x(const PackedMask& pores, Counts& totals) {
  const std::int64_t lags = std::ssize(totals);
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
  add_over_blocks(totals, pores.shape().z * pores.shape().y, divide_up(words_per_task, width),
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

}  // namespace

PairCounter::PairCounter(const Shape& shape, StackKind kind, std::int64_t max_lag)
    : counts_{.shape = shape} {
  const auto zeros = [&](std::int64_t length) { return Counts(std::min(max_lag, length - 1) + 1); };
  if (kind == StackKind::volume) counts_.z.pairs = zeros(shape.z);
  counts_.y.pairs = zeros(shape.y);
  counts_.x.pairs = zeros(shape.x);
}

void PairCounter::add(const PackedMask& slab) {
  const Shape shape = slab.shape();
  counts_.pores += slab.pore_count();
  add_pairs_along_y(slab, counts_.y.pairs);
  counts_.y.on_faces += pores_at_y(slab, 0) + pores_at_y(slab, shape.y - 1);
  add_pairs_along_x(slab, counts_.x.pairs);
  counts_.x.on_faces += pores_at_x(slab, 0) + pores_at_x(slab, shape.x - 1);
  if (!counts_.z.pairs.empty()) add_along_z(slab);
}

void PairCounter::add_along_z(const PackedMask& slab) {
  within_reach_.push_back({slab, next_z_});
  for (const Slab& earlier : within_reach_) {
    add_pairs_along_z(earlier.pores, slab, next_z_ - earlier.z, counts_.z.pairs);
  }
  if (next_z_ == 0) counts_.z.on_faces += pores_at_z(slab, 0);
  next_z_ += slab.shape().z;
  if (next_z_ == counts_.shape.z) counts_.z.on_faces += pores_at_z(slab, slab.shape().z - 1);
  std::erase_if(within_reach_, [&](const Slab& earlier) {
    const std::int64_t last_z = earlier.z + earlier.pores.shape().z - 1;
    return next_z_ - last_z >= std::ssize(counts_.z.pairs);
  });
}

PairCounts within_sample(PairCounts pores, const PairCounts& sample, const PairCounts& solid) {
  for (const auto axis : {&PairCounts::z, &PairCounts::y, &PairCounts::x}) {
    AxisCounts& counts = pores.*axis;
    counts.sample_pairs = (sample.*axis).pairs;
    counts.pairs.resize(std::ranges::find(counts.sample_pairs, 0) - counts.sample_pairs.begin());
    if (counts.pairs.size() > 1) counts.solid_neighbours = (solid.*axis).pairs[1];
  }
  return pores;
}

}  // namespace lithify
