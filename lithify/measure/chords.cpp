// Only the voxels at which the phase changes are visited. Along y and z, 64 lines advance together,
// and each remembers where its chord began.

#include "lithify/measure/chords.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "lithify/measure/block_sums.h"
#include "lithify/measure/sample_axes.h"
#include "lithify/measure/set_bits.h"

namespace lithify {
namespace {

using Word = PackedMask::Word;

/// Chords are counted by their length and by how many of their ends are at a face: 0, 1 or 2.
std::int64_t slot(std::int64_t length, std::int64_t cut_ends) { return 3 * length + cut_ends; }

void add_chord(Range chord, std::int64_t line_length, Counts& counts) {
  ++counts[slot(chord.size(), (chord.begin == 0 ? 1 : 0) + (chord.end == line_length ? 1 : 0))];
}

void add_row(const Word* row, std::int64_t length, Counts& counts) {
  std::int64_t begin = 0;
  Word carry = 0;
  for (std::int64_t x = 0; x < length; x += 64, ++row) {
    const Word before = *row << 1 | carry;
    Word begins = *row & ~before;
    const auto take_begin = [&] {
      begin = x + std::countr_zero(begins);
      begins &= begins - 1;
    };
    for_set_bits(before & ~*row, [&](int end) {
      if (carry == 0) take_begin();
      carry = 0;
      add_chord({begin, x + end}, length, counts);
    });
    if (begins != 0) take_begin();
    carry = *row >> 63;
  }
  if (carry != 0) add_chord({begin, length}, length, counts);
}

/// The lines that start in `first` and go on every `step` words.
void add_lines(const Word* first, std::int64_t step, std::int64_t length, Counts& counts) {
  std::array<std::int64_t, 64> begins{};
  Word before = 0;
  for (std::int64_t i = 0; i <= length; ++i) {
    const Word now = i < length ? first[i * step] : 0;
    for_set_bits(now & ~before, [&](int line) { begins[line] = i; });
    for_set_bits(before & ~now, [&](int line) { add_chord({begins[line], i}, length, counts); });
    before = now;
  }
}

Counts count_chords(const PackedMask& pores, Axis axis) {
  const Shape& shape = pores.shape();
  const std::int64_t width = pores.words_per_row();
  const std::int64_t length = along(shape, axis);
  const auto add = [&](Range block, Counts& counts) {
    for (std::int64_t i = block.begin; i < block.end; ++i) {
      if (axis == Axis::x) add_row(pores.row(0, i), length, counts);
      if (axis == Axis::y) add_lines(pores.row(i / width, 0) + i % width, width, length, counts);
      if (axis == Axis::z) add_lines(pores.row(0, 0) + i, pores.words_per_slice(), length, counts);
    }
  };
  const std::int64_t words_each = axis == Axis::x ? width : length;
  const std::int64_t block_size = divide_up(std::max<std::int64_t>(8 * length, 4096), words_each);
  return sum_over_blocks(slot(length + 1, 0), shape.z * pores.words_per_slice() / words_each,
                         block_size, add);
}

AxisChords chords_along(const PackedMask& pores, Axis axis, double step, std::int64_t max_lag) {
  const Counts counts = count_chords(pores, axis);
  const std::int64_t length = along(pores.shape(), axis);
  const auto lines = static_cast<double>(pores.shape().size()) / length;
  AxisChords result{.step = step,
                    .lineal_path = std::vector<double>(std::min(max_lag, length - 1) + 1)};
  std::int64_t changes = 0;
  std::int64_t longer = 0;    // Chords of at least n voxels.
  std::int64_t segments = 0;  // Of n voxels, within them.
  for (std::int64_t n = length; n > 0; --n) {
    const std::int64_t whole = counts[slot(n, 0)];
    const std::int64_t cut = counts[slot(n, 1)] + counts[slot(n, 2)];
    if (whole > 0 && result.counts.empty()) result.counts.resize(n + 1);
    if (whole > 0) result.counts[n] = whole;
    result.cut += cut;
    changes += 2 * whole + counts[slot(n, 1)];
    longer += whole + cut;
    segments += longer;
    if (n - 1 <= max_lag) result.lineal_path[n - 1] = segments / (lines * (length - n + 1));
  }
  result.mean = changes > 0 ? 2 * step * result.lineal_path[0] * lines * (length - 1) / changes
                            : std::numeric_limits<double>::quiet_NaN();
  return result;
}

}  // namespace

std::vector<double> AxisChords::shares() const {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::vector<double> result(counts.begin(), counts.end());
  for (double& share : result) share /= total;
  return result;
}

Chords chords(const PackedMask& pores, StackKind kind, const Spacing& spacing,
              std::int64_t max_lag) {
  check_max_lag(max_lag);
  Chords result;
  for (const Axis axis : axes_of(kind)) {
    result[axis] = chords_along(pores, axis, along(spacing, axis), max_lag);
  }
  return result;
}

}  // namespace lithify
