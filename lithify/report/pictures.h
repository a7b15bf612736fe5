#pragma once

// Small RGB pictures for people to look at.

#include <array>
#include <cstdint>
#include <vector>

#include "lithify/core/image.h"

namespace lithify {

/// How values become colours. Up to three channels show as red, green and blue.
struct Colouring {
  std::vector<std::array<double, 2>> ranges;  ///< For each channel, the darkest and the brightest.
  bool two_phases = false;                    ///< Blue pores in sand, instead of gray.
};

/// Spans all but the extreme half percent at each end.
Colouring colouring_of(const Image& image);

/// Up to three channels as bytes, from the darkest to the brightest.
Image shades_of(const Image& image, const Colouring& colouring);

/// The slices of `top` in a row, above those of `bottom`, which has the same layout.
Image draw_comparison(const Image& top, const Image& bottom);

/// Three faces of a volume, gathered as it streams past, in memory that its size does not affect.
class VolumePicture {
 public:
  VolumePicture(const Shape& shape, Colouring colouring);

  void add(const Image& next_slices);

  /// An isometric view: the first slice on top, an xz face on the left and a yz face on the right.
  Image draw() const;

 private:
  Colouring colouring_;
  std::int64_t stride_;  ///< Between the voxels that are kept.
  Shape kept_;
  Image top_, left_, right_;
  std::int64_t next_slice_ = 0;
};

}  // namespace lithify
