#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lithify/core/image_source.h"
#include "lithify/image/components.h"

namespace lithify {

/// Which voxels of an image belong to the sample. It holds runs along x, so its memory goes with
/// the number of rows. Copies are cheap.
class SampleMask {
 public:
  using Runs = std::vector<Run>;  ///< Of one slice, maximal and in raster order.

  /// Every voxel.
  explicit SampleMask(const Shape& shape);

  /// `slices` has an entry for each slice, or one for all.
  SampleMask(const Shape& shape, std::vector<Runs> slices);

  /// The voxels that are set in `mask`, which has `depth` slices or one for all.
  SampleMask(const ImageSource& mask, std::int64_t depth, const Monitor& monitor = {});

  const Shape& shape() const { return shape_; }
  std::span<const Run> runs(std::int64_t z) const;

  /// Voxels inside, in all the slices or in those before `z`.
  std::int64_t count() const { return counts_.back(); }
  std::int64_t count_before(std::int64_t z) const { return counts_[z]; }

  SampleMask slices(Range range) const;

  /// Whether a run has a neighbour outside the sample, at an edge or a corner.
  bool is_at_rim(std::int64_t z, const Run& run) const;

  /// Turns ascending numbers among the voxels inside into numbers among all voxels.
  void locate(std::span<std::int64_t> voxels) const;

  /// With 1 inside.
  Mask draw() const;

 private:
  Shape shape_;
  std::shared_ptr<const std::vector<Runs>> slices_;
  std::int64_t first_ = 0;  ///< Of this mask's slices among those.
  std::vector<std::int64_t> counts_;
};

// The images below have the shape of the mask.

/// The voxels inside as a column of one-voxel slices, for statistics that ignore position. Without
/// a mask it is the source itself.
ImageSource values_inside(const ImageSource& source, const std::optional<SampleMask>& mask);

/// A copy that is 0 outside.
Image clear_outside(const Image& image, const SampleMask& mask);

/// A copy in which the values inside go on outwards, so that a filter sees no edge at the rim.
Image fill_outside(const Image& image, const SampleMask& mask);

}  // namespace lithify
