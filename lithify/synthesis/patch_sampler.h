#pragma once

#include <cstdint>
#include <vector>

#include "lithify/core/image.h"
#include "lithify/core/random.h"
#include "lithify/synthesis/training_set.h"

namespace lithify {

/// Cuts square patches from float32 images that are at least one patch wide and high.
class PatchSampler {
 public:
  /// Strips in the far corner of the first slices are held out: about 5% of the pixels, or none if
  /// they make fewer than four patches.
  PatchSampler(std::vector<Image> images, std::int64_t patch, Symmetries symmetries);

  /// Random patches as the slices of one image, none touching a held-out pixel.
  Image draw(std::int64_t count, RandomKey key) const;

  /// Patches that tile the held-out strips. There may be none.
  const Image& held_out() const { return held_out_; }

 private:
  struct Area {
    Image slice;
    Shape held_out;              ///< The size of its held-out corner.
    std::int64_t positions_end;  ///< Of patches, in this area and those before it.
  };

  std::int64_t patch_;
  Symmetries symmetries_;
  std::vector<Area> areas_;
  Image held_out_;
};

/// Patches that cover every slice of a float32 image, overlapping no more than its size requires.
Image cover_with_patches(const Image& image, std::int64_t patch);

}  // namespace lithify
