#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "lithify/image/components.h"
#include "lithify/image/distance.h"

namespace lithify {

/// One pore drawn alone on a grid with a margin, for the measures that walk from pixel to pixel.
/// Cells outside the pore are 0. Cells inside are working space, and must stay non-zero.
class PoreRaster {
 public:
  explicit PoreRaster(Component pore);

  Component pore() const { return pore_; }
  std::int64_t stride() const { return stride_; }
  std::int64_t index(std::int64_t y, std::int64_t x) const { return y * stride_ + x - origin_; }
  std::int32_t& operator[](std::int64_t index) { return cells_.get()[index]; }
  std::int32_t operator[](std::int64_t index) const { return cells_.get()[index]; }
  std::span<std::int32_t> cells(const Run& run) {
    return {cells_.get() + index(run.y, run.begin), static_cast<std::size_t>(run.size())};
  }

  /// Sets every cell of the pore.
  void fill(std::int32_t value);

  /// Sets every cell of the pore to its squared distance from the nearest cell outside.
  void fill_squared_distances(LineDistance& transform);

  /// The largest of those values, found with less work. Leaves the cells undefined.
  std::int32_t largest_squared_distance(LineDistance& transform);

 private:
  struct Free {
    void operator()(std::int32_t* cells) const { std::free(cells); }
  };

  void fill_column_distances();
  void finish_distances(const Run& run, LineDistance& transform);

  Component pore_;
  std::int64_t stride_;
  std::int64_t origin_;
  std::unique_ptr<std::int32_t, Free> cells_;
};

}  // namespace lithify
