#include "lithify/image/stacking.h"

#include <algorithm>

#include "lithify/core/parallel.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

Image join(std::span<const Image> images, const Shape& shape) {
  ImageLayout layout = images.front().layout();
  layout.shape = shape;
  Image joined(layout);
  auto next = joined.bytes().begin();
  for (const Image& image : images) next = std::ranges::copy(image.bytes(), next).out;
  return joined;
}

}  // namespace

Image stack_slices(std::span<const Image> images) {
  Shape shape = images.front().shape();
  for (const Image& image : images.subspan(1)) shape.z += image.shape().z;
  return join(images, shape);
}

std::vector<std::int64_t> spread_evenly(std::int64_t length, std::int64_t count) {
  std::vector<std::int64_t> places(std::min(count, length));
  for (std::int64_t i = 0; i < std::ssize(places); ++i)
    places[i] = (2 * i + 1) * length / (2 * std::ssize(places));
  return places;
}

Image pick_slices(const ImageSource& source, std::span<const std::int64_t> numbers) {
  std::vector<Image> slices(numbers.size());
  parallel_for(std::ssize(numbers),
               [&](std::int64_t i) { slices[i] = source.read({numbers[i], numbers[i] + 1}); });
  return stack_slices(slices);
}

Image copy_of(const Image& image) { return stack_slices(std::span(&image, 1)); }

Image pool_pixels(std::span<const Image> images) {
  Shape shape{.z = 1, .y = 1, .x = 0};
  for (const Image& image : images) shape.x += image.shape().size();
  return join(images, shape);
}

Image stack_channels(std::span<const Image> images) {
  ImageLayout layout = images.front().layout();
  for (const Image& image : images.subspan(1)) {
    layout.channels += image.channels();
    if (image.type() != layout.type) layout.type = DataType::float32;
  }
  Image joined(layout);
  joined.visit([&]<class T>(std::span<T> result) {
    std::int64_t first = 0;
    for (const Image& image : images) {
      const Image source = image.type() == layout.type ? image : to_float32(image);
      const std::span<const T> values = source.values<T>();
      for (std::int64_t i = 0; i < layout.shape.size(); ++i) {
        std::copy_n(&values[i * image.channels()], image.channels(),
                    &result[i * layout.channels + first]);
      }
      first += image.channels();
    }
  });
  return joined;
}

}  // namespace lithify
