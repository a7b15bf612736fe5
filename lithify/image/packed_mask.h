#pragma once

#include <cstdint>
#include <memory>

#include "lithify/core/image_source.h"
#include "lithify/image/mask.h"

namespace lithify {

/// A mask with 64 voxels in a word, the first in its lowest bit. Each row starts a new word, and
/// the bits beyond its end are 0.
class PackedMask {
 public:
  using Word = std::uint64_t;

  /// Implicit, so that every measure takes a Mask. Pack it once to take several.
  PackedMask(const Mask& mask);

  /// Holds only one slab of the unpacked mask at a time.
  PackedMask(const ImageSource& mask, const Monitor& monitor);

  /// The memory that a mask of this shape takes.
  static double bytes_for(const Shape& shape) {
    return static_cast<double>(shape.z) * shape.y * divide_up(shape.x, 64) * sizeof(Word);
  }

  const Shape& shape() const { return shape_; }
  std::int64_t words_per_row() const { return divide_up(shape_.x, 64); }
  std::int64_t words_per_slice() const { return shape_.y * words_per_row(); }
  std::int64_t pore_count() const { return pore_count_; }

  /// The rows that follow it in the mask follow it in memory, and one spare word follows the last.
  const Word* row(std::int64_t z, std::int64_t y) const {
    return words_.get() + z * words_per_slice() + y * words_per_row();
  }

 private:
  Shape shape_;
  std::shared_ptr<const Word> words_;
  std::int64_t pore_count_ = 0;
};

/// How many bits are set in both of two runs of `words` words.
std::int64_t count_common_bits(const PackedMask::Word* a, const PackedMask::Word* b,
                               std::int64_t words);

}  // namespace lithify
