#include "lithify/core/image_source.h"

#include <algorithm>

#include "lithify/core/memory.h"

namespace lithify {

ImageSource::ImageSource(const ImageLayout& layout, Reader reader)
    : layout_(layout),
      reader_(std::move(reader)),
      widest_slice_bytes_(std::max<std::int64_t>(layout.bytes_per_slice(), 1)) {}

ImageSource::ImageSource(const Image& image)
    : ImageSource(image.layout(), [image](Range slices) { return image.slices(slices); }) {}

std::int64_t ImageSource::slab_depth() const {
  return std::max<std::int64_t>(std::min(slab_bytes_ / widest_slice_bytes_, shape().z), 1);
}

double ImageSource::working_bytes() const {
  // Each step holds its input and its result.
  return 2.0 * slab_depth() * widest_slice_bytes_;
}

ImageSource ImageSource::in_slabs_of(std::int64_t bytes) const {
  ImageSource result = *this;
  result.slab_bytes_ = bytes;
  return result;
}

ImageSource ImageSource::slices(Range range) const {
  ImageSource result = *this;
  result.layout_.shape.z = range.size();
  result.reader_ = [reader = reader_, first = range.begin](Range slices) {
    return reader({first + slices.begin, first + slices.end});
  };
  return result;
}

ImageSource ImageSource::map(const std::function<Image(const Image&)>& change) const {
  ImageLayout empty = layout_;
  empty.shape.z = 0;
  ImageSource result = *this;
  result.layout_ = change(Image(empty)).layout();
  result.layout_.shape.z = shape().z;
  result.reader_ = [reader = reader_, change](Range slices) { return change(reader(slices)); };
  result.widest_slice_bytes_ = std::max(widest_slice_bytes_, result.layout_.bytes_per_slice());
  return result;
}

ImageSource ImageSource::held_if_small(const Monitor& monitor) const {
  if (shape().z > 1 && layout_.approximate_bytes() > static_cast<double>(slab_bytes_)) return *this;
  return ImageSource(read_all(monitor)).in_slabs_of(slab_bytes_);
}

Image ImageSource::read_all(const Monitor& monitor) const {
  if (slab_depth() >= shape().z) return read({0, shape().z});
  check_memory(std::format("holding an image of {}", to_string(shape())),
               layout_.approximate_bytes() + working_bytes());
  Image image(layout_);
  for_each_slab(monitor, "Reading", [&](const Image& slab, std::int64_t z) {
    std::ranges::copy(slab.bytes(), image.slice(z).bytes().data());
  });
  return image;
}

void ImageSource::for_each_slab(const Monitor& monitor, const std::string& stage,
                                const std::function<void(const Image&, std::int64_t)>& task) const {
  std::int64_t z = 0;
  all_slabs(monitor, stage, [&](const Image& slab) {
    task(slab, z);
    z += slab.shape().z;
    return true;
  });
}

bool ImageSource::all_slabs(const Monitor& monitor, const std::string& stage,
                            const std::function<bool(const Image&)>& test) const {
  const std::int64_t depth = slab_depth();
  for (std::int64_t z = 0; z < shape().z; z += depth) {
    monitor.stop_if_asked();
    const std::int64_t end = std::min(z + depth, shape().z);
    if (!test(read({z, end}))) return false;
    if (depth < shape().z) monitor.report({stage, static_cast<double>(end) / shape().z});
  }
  return true;
}

}  // namespace lithify
