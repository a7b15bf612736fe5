#pragma once

#include <array>
#include <cstdint>

#include "lithify/core/shape.h"
#include "lithify/synthesis/device.h"
#include "lithify/synthesis/networks/matrix.h"

namespace lithify::networks {

/// Rows of values, one a channel, that each cover `pixels` of a batch of slices.
template <class Value>
struct Planes {
  Value* values;
  std::int64_t channels;
  Range pixels;
};

/// A batch of slices cut into tiles.
struct Tiling {
  /// A tile's hidden layers stay in cache, and are a whole number of register blocks wide.
  Tiling(const Shape& shape, Precision precision)
      : batch(shape), size(precision == Precision::bfloat16 ? 64 : largest_size) {}

  std::int64_t count() const { return divide_up(batch.size(), size); }

  /// The pixels that some of the tiles and their neighbours cover.
  Range reach(Range tiles) const;

  static constexpr std::int64_t largest_size = 96;
  Shape batch;
  std::int64_t size;  ///< Pixels in a tile.
};

/// A run of consecutive pixels in a batch of slices, which may cross rows and slices. It turns a
/// 3 x 3 convolution into a matrix product: a matrix of taps has a column for each pixel, and a row
/// for each channel and neighbour, in that order.
class Tile {
 public:
  Tile(const Tiling& tiling, std::int64_t index);

  /// Gathers each pixel's neighbours. Those outside its slice are zero.
  void unfold(const Planes<const float>& planes, Matrix& taps) const;

  /// The adjoint of `unfold`: adds each tap to the neighbour that it stands for.
  void fold(const Matrix& taps, const Planes<float>& planes) const;

 private:
  /// Calls `visit(taps row, index in planes of column 0's neighbour, columns, blocking edges)`.
  template <class Visit>
  void for_each_tap(std::int64_t channels, Range pixels, Visit visit) const;

  std::int64_t size_;
  std::int64_t first_;
  std::int64_t width_;
  /// The edges of its slice that each pixel lies on.
  std::array<std::uint32_t, Tiling::largest_size> edges_{};
};

}  // namespace lithify::networks
