// Pores are counted in a grid of small cells. Windows are whole cells, slide by one cell, and are
// read from a table of running sums.

#include "lithify/measure/windows.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "lithify/core/parallel.h"
#include "lithify/measure/sample_axes.h"

namespace lithify {
namespace {

constexpr std::int64_t most_cells = 1 << 18;

/// How many whole cells fit along each axis.
Shape cells_in(const Shape& shape, const Shape& cell) {
  return {shape.z / cell.z, shape.y / cell.y, shape.x / cell.x};
}

Shape choose_cell(const Shape& shape, StackKind kind, const Spacing& spacing) {
  Shape cell{1, 1, 1};
  for (double size = 2 * shortest_edge(spacing, kind);; size *= 2) {
    for (const Axis axis : axes_of(kind)) {
      const auto voxels = std::clamp<double>(size / along(spacing, axis), 1, along(shape, axis));
      along(cell, axis) = std::llround(voxels);
    }
    const Shape cells = cells_in(shape, cell);
    if (cells.size() <= most_cells || (kind == StackKind::sections && cells.slice_size() == 1)) {
      return cell;
    }
  }
}

std::int64_t pores_between(const PackedMask::Word* row, std::int64_t begin, std::int64_t end) {
  std::int64_t count = 0;
  while (begin < end) {
    const std::int64_t bits = std::min(end - begin, 64 - begin % 64);
    count += std::popcount(row[begin / 64] >> (begin % 64) << (64 - bits));
    begin += bits;
  }
  return count;
}

class RunningSums {
 public:
  RunningSums(const PackedMask& pores, const Shape& cell)
      : cells_(cells_in(pores.shape(), cell)), sums_(index(cells_.z + 1, 0, 0)) {
    parallel_for(cells_.z * cells_.y,
                 [&](std::int64_t i) { count_row(pores, cell, i / cells_.y, i % cells_.y); });
    for (std::int64_t i = index(1, 0, 0); i < std::ssize(sums_); ++i) {
      if (i % index(1, 0, 0) >= index(0, 1, 0)) sums_[i] += sums_[i - index(0, 1, 0)];
    }
    for (std::int64_t i = index(1, 0, 0); i < std::ssize(sums_); ++i)
      sums_[i] += sums_[i - index(1, 0, 0)];
  }

  const Shape& cells() const { return cells_; }

  /// The pore voxels in a window of cells.
  std::int64_t in(std::int64_t z, std::int64_t y, std::int64_t x, const Shape& window) const {
    const auto in_row = [&](std::int64_t i) { return sums_[i + window.x] - sums_[i]; };
    const auto in_slice = [&](std::int64_t i) {
      return in_row(i + index(0, window.y, 0)) - in_row(i);
    };
    return in_slice(index(z + window.z, y, x)) - in_slice(index(z, y, x));
  }

 private:
  std::int64_t index(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return (z * (cells_.y + 1) + y) * (cells_.x + 1) + x;
  }

  void count_row(const PackedMask& pores, const Shape& cell, std::int64_t z, std::int64_t y) {
    std::int64_t* const sums = &sums_[index(z + 1, y + 1, 1)];
    for (std::int64_t i = 0; i < cell.z * cell.y; ++i) {
      const auto* const row = pores.row(z * cell.z + i / cell.y, y * cell.y + i % cell.y);
      std::int64_t sum = 0;
      for (std::int64_t x = 0; x < cells_.x; ++x) {
        sum += pores_between(row, x * cell.x, (x + 1) * cell.x);
        sums[x] += sum;
      }
    }
  }

  Shape cells_;
  std::vector<std::int64_t> sums_;
};

/// All but the size.
WindowPorosity slide(const RunningSums& sums, const Shape& cell, const Shape& window) {
  const Shape& cells = sums.cells();
  WindowPorosity result{.shape = {window.z * cell.z, window.y * cell.y, window.x * cell.x},
                        .least = 1};
  const auto voxels = static_cast<double>(result.shape.size());
  // Sums of differences from the first window stay exact where all are alike.
  const double first = sums.in(0, 0, 0, window) / voxels;
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (std::int64_t z = 0; z + window.z <= cells.z; ++z) {
    for (std::int64_t y = 0; y + window.y <= cells.y; ++y) {
      for (std::int64_t x = 0; x + window.x <= cells.x; ++x) {
        const double porosity = sums.in(z, y, x, window) / voxels;
        ++count;
        sum += porosity - first;
        squares += (porosity - first) * (porosity - first);
        result.least = std::min(result.least, porosity);
        result.greatest = std::max(result.greatest, porosity);
      }
    }
  }
  result.mean = first + sum / count;
  result.deviation = std::sqrt(std::max(squares - sum * sum / count, 0.0) / count);
  return result;
}

std::optional<Representativity> judge(std::span<const WindowPorosity> windows,
                                      const PackedMask& pores, double dimensions) {
  const auto voxels = static_cast<double>(pores.shape().size());
  const double porosity = pores.pore_count() / voxels;
  const auto count_fitting = [&](double times) {
    return std::ranges::count_if(
        windows, [&](const auto& window) { return voxels >= times * window.shape.size(); });
  };
  // The variance among fewer windows than this is too uncertain to extrapolate.
  const auto trusted = count_fitting(60);
  if (trusted < 3 || porosity == 0 || porosity == 1) return std::nullopt;
  const WindowPorosity& large = windows[trusted - 1];
  const WindowPorosity& small = windows[trusted - 3];

  // The deviation falls as volume^-exponent: by 1/2 once windows are independent, and less while
  // the rock varies on their scale. The lower limit keeps the results finite under a pure trend.
  const auto exponent_between = [&](const WindowPorosity& from, const WindowPorosity& to) {
    // Windows vary less round their own image's mean than round the rock's.
    const double deviation = to.deviation / std::sqrt(1 - to.shape.size() / voxels);
    if (deviation == 0 || to.shape == from.shape) return 0.5;
    return std::log(from.deviation / deviation) /
           std::log(static_cast<double>(to.shape.size()) / from.shape.size());
  };
  // Evenly packed grains make it fall quickly at first, so the largest windows may slow it.
  const double exponent =
      std::clamp(std::min(exponent_between(small, large),
                          exponent_between(large, windows[count_fitting(8) - 1])),
                 0.1, 0.5);
  const double target = representative_error * porosity;
  Representativity result{.standard_error =
                              large.deviation * std::pow(large.shape.size() / voxels, exponent)};
  result.is_representative = result.standard_error <= target;
  result.window_size = large.size * std::pow(large.deviation / target, 1 / (exponent * dimensions));
  // Where measured windows are good enough, it lies between two of them.
  for (auto i = trusted - 1; i >= 0 && windows[i].deviation <= target; --i) {
    result.window_size = windows[i].size;
    if (i == 0 || windows[i - 1].deviation <= target || windows[i].deviation == 0) continue;
    const WindowPorosity& before = windows[i - 1];
    const double part =
        std::log(before.deviation / target) / std::log(before.deviation / windows[i].deviation);
    result.window_size = before.size * std::pow(windows[i].size / before.size, part);
  }
  return result;
}

}  // namespace

PorosityWindows porosity_windows(const PackedMask& pores, StackKind kind, const Spacing& spacing) {
  const Shape cell = choose_cell(pores.shape(), kind, spacing);
  const RunningSums sums(pores, cell);
  const auto dimensions = static_cast<double>(axes_of(kind).size());
  std::int64_t longest = 0;
  for (const Axis axis : axes_of(kind)) longest = std::max(longest, along(sums.cells(), axis));

  PorosityWindows result;
  // 1, 2, 3, 4, 6, 8, 12, 16 and so on.
  for (std::uint64_t n = 1; std::cmp_less_equal(2 * n, longest);
       n += std::max<std::uint64_t>(std::bit_floor(n) / 2, 1)) {
    Shape window{1, 1, 1};
    double volume = 1;
    for (const Axis axis : axes_of(kind)) {
      along(window, axis) = std::min<std::int64_t>(n, along(sums.cells(), axis));
      volume *= along(window, axis) * along(cell, axis) * along(spacing, axis);
    }
    result.by_size.push_back(slide(sums, cell, window));
    result.by_size.back().size = kind == StackKind::volume ? std::cbrt(volume) : std::sqrt(volume);
  }
  result.representativity = judge(result.by_size, pores, dimensions);
  return result;
}

}  // namespace lithify
