#include "lithify/pores/raster.h"

#include <algorithm>
#include <new>
#include <ranges>

namespace lithify {

PoreRaster::PoreRaster(Component pore) : pore_(pore) {
  const Bounds bounds = bounds_of(pore);
  stride_ = bounds.x.size() + 2;
  origin_ = (bounds.y.begin - 1) * stride_ + bounds.x.begin - 1;
  // calloc leaves untouched pages unmapped, so a long slanting crack costs its area, not its box.
  cells_.reset(static_cast<std::int32_t*>(
      std::calloc((bounds.y.size() + 2) * stride_, sizeof(std::int32_t))));
  if (!cells_) throw std::bad_alloc();
  fill(1);
}

void PoreRaster::fill(std::int32_t value) {
  for (const Run& run : pore_) std::ranges::fill(cells(run), value);
}

void PoreRaster::fill_column_distances() {
  constexpr std::int32_t largest_root = 46340;  // Of a 32-bit square.
  for (const Run& run : pore_) {
    for (std::int32_t& cell : cells(run)) cell = std::min(*(&cell - stride_) + 1, largest_root);
  }
  for (const Run& run : pore_ | std::views::reverse) {
    for (std::int32_t& cell : cells(run)) cell = std::min(cell, *(&cell + stride_) + 1);
  }
}

void PoreRaster::finish_distances(const Run& run, LineDistance& transform) {
  for (std::int32_t& cell : cells(run)) cell *= cell;
  transform(cells({run.y, run.begin - 1, run.end + 1}));
}

void PoreRaster::fill_squared_distances(LineDistance& transform) {
  fill_column_distances();
  for (const Run& run : pore_) finish_distances(run, transform);
}

std::int32_t PoreRaster::largest_squared_distance(LineDistance& transform) {
  fill_column_distances();
  std::int32_t largest = 1;
  for (const Run& run : pore_) {
    const std::int32_t at_most = std::min((run.size() + 1) / 2, std::ranges::max(cells(run)));
    if (at_most * at_most <= largest) continue;
    finish_distances(run, transform);
    largest = std::max(largest, std::ranges::max(cells(run)));
  }
  return largest;
}

}  // namespace lithify
