#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "lithify/core/image.h"
#include "lithify/core/monitor.h"

namespace lithify {

/// An image whose slices are read when they are asked for, so it need not fit in memory. Work goes
/// through it in slabs of successive slices. Copies are cheap, and any thread may read.
class ImageSource {
 public:
  using Reader = std::function<Image(Range slices)>;

  ImageSource() = default;

  /// `reader` gives slices of that layout. The whole image is one slab until in_slabs_of().
  ImageSource(const ImageLayout& layout, Reader reader);

  /// Implicit, so that whatever takes a source takes an image in memory.
  ImageSource(const Image& image);

  const ImageLayout& layout() const { return layout_; }
  const Shape& shape() const { return layout_.shape; }
  std::int64_t channels() const { return layout_.channels; }
  DataType type() const { return layout_.type; }

  /// Slices in each slab but the last.
  std::int64_t slab_depth() const;

  /// The memory that reading one more slab and working on it may take.
  double working_bytes() const;

  /// With slabs that take at most `bytes` at any step of their reading, or else one slice.
  ImageSource in_slabs_of(std::int64_t bytes) const;

  ImageSource slices(Range range) const;

  /// With `change` applied to what is read. It must treat each slice alike, and is first called
  /// with none, to find the new layout.
  ImageSource map(const std::function<Image(const Image&)>& change) const;

  /// Read now and kept if it is no larger than a slab, so that further passes cost nothing.
  ImageSource held_if_small(const Monitor& monitor = {}) const;

  Image read(Range slices) const { return reader_(slices); }

  /// Throws InputError at once if the image does not fit in memory.
  Image read_all(const Monitor& monitor = {}) const;

  /// Calls `task` with each slab in turn and the number of its first slice. Stops if the monitor
  /// asks, and reports its progress as `stage` if there are several slabs.
  void for_each_slab(const Monitor& monitor, const std::string& stage,
                     const std::function<void(const Image&, std::int64_t z)>& task) const;

  /// Likewise, but only up to the first slab that fails `test`.
  bool all_slabs(const Monitor& monitor, const std::string& stage,
                 const std::function<bool(const Image&)>& test) const;

 private:
  ImageLayout layout_;
  Reader reader_;
  std::int64_t slab_bytes_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t widest_slice_bytes_ = 1;  // Over the steps from the file to here.
};

}  // namespace lithify
