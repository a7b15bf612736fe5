#include "lithify/image/crop.h"

#include <cstring>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

Image crop_slices(const Image& image, Range y, Range x) {
  const Shape shape = image.shape();
  if (y.size() == shape.y && x.size() == shape.x) return image;

  ImageLayout layout = image.layout();
  layout.shape = {shape.z, y.size(), x.size()};
  Image part(layout);
  const std::int64_t pixel_bytes = layout.channels * bytes_per_value(layout.type);
  const std::int64_t row_bytes = x.size() * pixel_bytes;
  parallel_for(shape.z, [&](std::int64_t slice) {
    const std::byte* const source = image.slice(slice).bytes().data();
    std::byte* const target = part.slice(slice).bytes().data();
    for (std::int64_t row = 0; row < y.size(); ++row) {
      std::memcpy(target + row * row_bytes,
                  source + ((y.begin + row) * shape.x + x.begin) * pixel_bytes, row_bytes);
    }
  });
  return part;
}

}  // namespace

ImageSource crop(const ImageSource& source, const Region& region) {
  const Shape shape = source.shape();
  const auto along = [&](char axis, const std::optional<Range>& wanted, std::int64_t length) {
    const Range range = wanted.value_or(Range{0, length});
    if (range.begin < 0 || range.size() < 1 || range.end > length) {
      throw InputError("the region's {} range {}:{} is not within the image, which is {}", axis,
                       range.begin, range.end, to_string(shape));
    }
    return range;
  };
  const Range z = along('z', region.z, shape.z);
  const Range y = along('y', region.y, shape.y);
  const Range x = along('x', region.x, shape.x);
  return source.slices(z).map([y, x](const Image& slab) { return crop_slices(slab, y, x); });
}

Image crop(const Image& image, const Region& region) {
  return crop(ImageSource(image), region).read_all();
}

}  // namespace lithify
