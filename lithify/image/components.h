#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lithify/core/shape.h"
#include "lithify/image/mask.h"

namespace lithify {

/// The pixels of row `y` from column `begin` up to but not including `end`.
struct Run {
  std::int32_t y = 0;
  std::int32_t begin = 0;
  std::int32_t end = 0;

  std::int32_t size() const { return end - begin; }
  auto operator<=>(const Run&) const = default;
};

/// An 8-connected set of pixels, as maximal runs in raster order. Never empty.
using Component = std::span<const Run>;

/// The components of one 2D image. Memory goes with the length of their outlines, not their area.
struct Components {
  Shape shape{};
  std::vector<Run> runs{};
  std::vector<std::int64_t> starts{0};  ///< Where each component begins in `runs`, and the end.

  std::int64_t size() const { return std::ssize(starts) - 1; }
  Component operator[](std::int64_t i) const {
    return Component(runs).subspan(starts[i], starts[i + 1] - starts[i]);
  }
  void push_back(Component component);
};

struct Bounds {
  Range y{};
  Range x{};
};

Bounds bounds_of(Component component);
std::int64_t area_of(Component component);

/// The runs of a 2D mask, in raster order.
std::vector<Run> find_runs(const Mask& mask);

/// The 8-connected components of a 2D mask, in raster order of their first
/// pixel, as SciPy numbers them.
Components find_components(const Mask& mask);

/// Calls `visit(upper, lower)` with the indices of each two runs that touch at an edge or a corner.
/// `runs` are in raster order.
template <class Visit>
void for_touching_runs(std::span<const Run> runs, Visit visit) {
  std::size_t first = 0;
  for (std::size_t lower = 0; lower < runs.size(); ++lower) {
    const Run& run = runs[lower];
    while (runs[first].y < run.y - 1 || (runs[first].y < run.y && runs[first].end < run.begin)) {
      ++first;
    }
    for (auto upper = first; runs[upper].y < run.y && runs[upper].begin <= run.end; ++upper) {
      visit(upper, lower);
    }
  }
}

}  // namespace lithify
