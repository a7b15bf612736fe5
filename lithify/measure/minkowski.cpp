// The estimators of Ohser and Mücklich, as Legland, Kiêu and Devaux set them out in "Computation of
// Minkowski measures on 2D and 3D binary images" (2007). A set of a cell's corners, such as an edge
// or a face, is a byte with one bit a corner. An element that several cells share counts in each by
// the matching fraction.

#include "lithify/measure/minkowski.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numbers>

#include "lithify/core/parallel.h"
#include "lithify/measure/crofton.h"

namespace lithify {
namespace {

using Word = PackedMask::Word;
using Corners = unsigned;
using Histogram = std::array<std::int64_t, 256>;

/// Four rows round a row of cells, in the order of their corners.
using Rows = std::array<const Word*, 4>;

std::array<Word, 4> words_at(const Rows& rows, std::int64_t x) {
  std::array<Word, 4> words{};
  for (int i = 0; i < 4; ++i) {
    std::memcpy(&words[i], reinterpret_cast<const char*>(rows[i]) + x / 8, sizeof(Word));
  }
  return words;
}

/// A bit for each cell whose corners are all set.
Word full_cells(const std::array<Word, 4>& words) {
  const Word all = words[0] & words[1] & words[2] & words[3];
  return all & all >> 1;
}

/// Returns how many cells `inside` leaves out.
std::int64_t count_row_cells(const Rows& rows, const std::optional<Rows>& inside,
                             std::int64_t width, Histogram& counts) {
  // Eight bytes from any byte of a row hold 56 cells and the voxel that closes the last one.
  constexpr std::int64_t step = 56;
  std::int64_t left_out = 0;
  for (std::int64_t x = 0; x + 1 < width; x += step) {
    Word cells = (Word{1} << std::min(step, width - 1 - x)) - 1;
    if (inside) {
      const Word outside = cells & ~full_cells(words_at(*inside, x));
      left_out += std::popcount(outside);
      cells ^= outside;
    }
    const std::array<Word, 4> words = words_at(rows, x);
    const auto [a, b, c, d] = words;
    const Word any = a | b | c | d;
    for (Word mixed = (any | any >> 1) & ~full_cells(words) & cells; mixed != 0;
         mixed &= mixed - 1) {
      const int i = std::countr_zero(mixed);
      ++counts[(a >> i & 3) | (b >> i & 3) << 2 | (c >> i & 3) << 4 | (d >> i & 3) << 6];
    }
  }
  return left_out;
}

void require_kind(const CellCounts& counts, StackKind kind) {
  if (counts.kind != kind) throw std::logic_error("a measure was taken in the wrong dimension");
}

/// The number of cells in which exactly `pores` of `corners` are pore.
double cells_with(const CellCounts& counts, Corners corners, int pores) {
  std::int64_t cells = 0;
  for (Corners arrangement = 0; arrangement < 256; ++arrangement) {
    if (std::popcount(arrangement & corners) == pores) cells += counts.mixed[arrangement];
  }
  return static_cast<double>(cells);
}

Vector3 position(int corner) {
  return {static_cast<double>(corner >> 2), static_cast<double>(corner >> 1 & 1),
          static_cast<double>(corner & 1)};
}

Vector3 step_between(int from, int to) {
  const Vector3 a = position(from);
  const Vector3 b = position(to);
  return {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

Vector3 scaled(const Vector3& step, const Vector3& edges) {
  return {step[0] * edges[0], step[1] * edges[1], step[2] * edges[2]};
}

/// How many cells share the segment between two corners: twice as many for each axis, of
/// `dimensions`, along which it does not move.
double cells_sharing(int from, int to, int dimensions) {
  return std::exp2(dimensions - std::popcount(static_cast<unsigned>(from ^ to)));
}

/// The sum of the Euler numbers of all lattice planes with a normal such as (1, -1, 0).
double plane_euler_numbers(const CellCounts& volume, const Vector3& normal) {
  double sum = 0;
  for (int level = -3; level <= 3; ++level) {
    Corners plane = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Vector3 terms = scaled(position(corner), normal);
      if (terms[0] + terms[1] + terms[2] == level) plane |= 1U << corner;
    }
    // Convex corners of the outline less concave ones, by the share of a full turn at each. Two
    // pores that touch diagonally count as half joined, which treats pore and solid alike.
    const int corners = std::popcount(plane);
    if (corners < 3) continue;
    const double turns = cells_with(volume, plane, 1) - cells_with(volume, plane, corners - 1);
    sum += turns / (corners == 3 ? 6 : 4);
  }
  const bool is_shared_face = length(normal) == 1;
  return is_shared_face ? sum / 2 : sum;
}

double volume_euler_number(const CellCounts& volume) {
  // Vertices - edges + faces - cubes. Each is a corner and the axes along which it extends.
  double sum = 0;
  for (unsigned axes = 0; axes < 8; ++axes) {
    const int dimension = std::popcount(axes);
    for (unsigned origin = 0; origin < 8; ++origin) {
      if ((origin & axes) != 0) continue;
      Corners element = 0;
      for (unsigned corner = 0; corner < 8; ++corner) {
        if ((corner & ~axes) == origin) element |= 1U << corner;
      }
      sum += std::pow(-2, dimension) / 8 * cells_with(volume, element, std::popcount(element));
    }
  }
  return sum;
}

double sections_euler_number(const CellCounts& sections) {
  constexpr Corners square = 0b1111;
  const std::int64_t diagonals = sections.mixed[0b0110] + sections.mixed[0b1001];
  return (cells_with(sections, square, 1) - cells_with(sections, square, 3) - 2.0 * diagonals) / 4;
}

}  // namespace

void CellCounter::add(const PackedMask& pores, const std::optional<PackedMask>& inside) {
  const Shape shape = pores.shape();
  // A section is counted as a cell whose two layers are the same slice.
  const std::int64_t dz = counts_.kind == StackKind::volume ? 1 : 0;
  // Slice -1 is the last of the previous slab.
  const std::int64_t first_z = previous_ ? -dz : 0;
  const auto rows_at = [dz](const PackedMask& slab, const std::optional<PackedMask>& before,
                            std::int64_t z, std::int64_t y) -> Rows {
    const Word* const upper =
        z < 0 && before ? before->row(before->shape().z - 1, y) : slab.row(z, y);
    return {upper, upper + slab.words_per_row(), slab.row(z + dz, y), slab.row(z + dz, y + 1)};
  };
  const std::int64_t height = shape.y - 1;
  const std::int64_t cell_rows = (shape.z - dz - first_z) * height;
  counts_.cells += cell_rows * (shape.x - 1);
  std::mutex mutex;
  const auto count_rows = [&](Range rows) {
    Histogram counts{};
    std::int64_t left_out = 0;
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      const std::int64_t z = first_z + row / height;
      const std::int64_t y = row % height;
      std::optional<Rows> sample;
      if (inside) sample = rows_at(*inside, previous_inside_, z, y);
      left_out += count_row_cells(rows_at(pores, previous_, z, y), sample, shape.x, counts);
    }
    const std::scoped_lock lock(mutex);
    for (Corners i = 0; i < 256; ++i) counts_.mixed[dz == 1 ? i : i % 16] += counts[i];
    counts_.cells -= left_out;
  };
  parallel_blocks(cell_rows, count_rows, divide_up(1 << 18, shape.x));
  previous_ = pores;
  previous_inside_ = inside;
}

CellCounts count_cells(const PackedMask& pores, StackKind kind) {
  CellCounter counter(kind);
  counter.add(pores);
  return counter.counts();
}

double surface_area(const CellCounts& volume, const Spacing& spacing) {
  require_kind(volume, StackKind::volume);
  const Vector3 edges{spacing.z, spacing.y, spacing.x};
  double crossings = 0;  // Per unit length, over all directions and cells.
  for (int from = 0; from < 8; ++from) {
    for (int to = from + 1; to < 8; ++to) {
      const Vector3 step = step_between(from, to);
      crossings += crofton_weight(step, edges) * cells_with(volume, 1U << from | 1U << to, 1) /
                   (cells_sharing(from, to, 3) * length(scaled(step, edges)));
    }
  }
  return 2 * crossings * spacing.z * spacing.y * spacing.x;
}

double perimeter(const CellCounts& sections, const Spacing& spacing) {
  require_kind(sections, StackKind::sections);
  // A direction's weight is the angle nearer to it than to the others, of the half turn.
  constexpr double quarter_turn = std::numbers::pi / 2;
  const double diagonal = std::atan2(spacing.y, spacing.x);
  const std::array angles{0.0, diagonal, quarter_turn - diagonal, quarter_turn / 2};
  double crossings = 0;
  for (int from = 0; from < 4; ++from) {
    for (int to = from + 1; to < 4; ++to) {
      const double distance = length(scaled(step_between(from, to), {0, spacing.y, spacing.x}));
      crossings += angles[from ^ to] * cells_with(sections, 1U << from | 1U << to, 1) /
                   (cells_sharing(from, to, 2) * distance);
    }
  }
  return crossings / 2 * spacing.y * spacing.x;
}

double specific_surface(const CellCounts& counts, const Spacing& spacing) {
  const double area = counts.cells * spacing.y * spacing.x;
  if (counts.kind == StackKind::volume) return surface_area(counts, spacing) / (area * spacing.z);
  return 4 / std::numbers::pi * perimeter(counts, spacing) / area;
}

double mean_breadth(const CellCounts& volume, const Spacing& spacing) {
  require_kind(volume, StackKind::volume);
  // Normals to planes scale by the inverse of the edges.
  const Vector3 inverse{1 / spacing.z, 1 / spacing.y, 1 / spacing.x};
  double breadth = 0;
  for (const double z : {-1, 0, 1}) {
    for (const double y : {-1, 0, 1}) {
      for (const double x : {-1, 0, 1}) {
        const Vector3 normal{z, y, x};
        if (normal <= Vector3{}) continue;  // One of each opposite pair.
        const double plane_gap = 1 / length(scaled(normal, inverse));
        breadth +=
            crofton_weight(normal, inverse) * plane_gap * plane_euler_numbers(volume, normal);
      }
    }
  }
  return breadth;
}

double euler_number(const CellCounts& counts) {
  return counts.kind == StackKind::volume ? volume_euler_number(counts)
                                          : sections_euler_number(counts);
}

}  // namespace lithify
