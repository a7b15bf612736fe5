#pragma once

#include <cstdint>
#include <memory>

#include "lithify/core/axis.h"
#include "lithify/core/monitor.h"
#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// For each voxel, the squared Euclidean distance from its centre to that of the nearest solid
/// voxel, in units of the shortest edge; in sections, to the nearest of its own slice. Where there
/// is none, the distance is the diagonal of the box.
class DistanceMap {
 public:
  DistanceMap(const PackedMask& pores, StackKind kind, const Spacing& spacing,
              const Monitor& monitor = {});

  /// Bytes that one takes.
  static double memory(const Shape& shape, StackKind kind);

  const Shape& shape() const { return shape_; }
  StackKind kind() const { return kind_; }
  double unit() const { return unit_; }

  /// The square of each edge of a voxel.
  const ByAxis<float>& weights() const { return weights_; }

  /// How far apart the indices of neighbours are. Along z it is 0 for sections, which have none.
  ByAxis<std::int64_t> steps() const {
    return {kind_ == StackKind::volume ? slice_step_ : 0, row_step_, 1};
  }

  /// Each row starts at a multiple of 16.
  std::int64_t index(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return margin_ + z * slice_step_ + y * row_step_ + x;
  }
  std::int64_t coordinate(std::int64_t index, Axis axis) const;
  std::int64_t index_count() const { return index(shape_.z, 0, 0) + margin_; }

  /// Two layers of zeros surround the image, so that a voxel's neighbours can be read.
  float& operator[](std::int64_t index) { return squares_.get()[index]; }
  const float& operator[](std::int64_t index) const { return squares_.get()[index]; }

 private:
  void sweep_first_axis(const PackedMask& pores, const Monitor& monitor);
  void search_other_axes(const Monitor& monitor);

  Shape shape_;
  StackKind kind_;
  double unit_;
  ByAxis<float> weights_;
  std::int64_t row_step_;
  std::int64_t slice_step_;
  std::int64_t margin_;
  std::shared_ptr<float> squares_;
};

}  // namespace lithify
