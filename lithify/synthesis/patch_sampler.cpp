#include "lithify/synthesis/patch_sampler.h"

#include <algorithm>

#include "lithify/image/crop.h"
#include "lithify/image/stacking.h"

namespace lithify {
namespace {

constexpr std::int64_t most_held_out_pixels = 1 << 18;

struct Orientation {
  bool flip_y = false;
  bool flip_x = false;
  bool transpose = false;
};

void copy_patch(const Image& slice, std::int64_t top, std::int64_t left, Orientation orientation,
                Image patch) {
  const std::int64_t size = patch.shape().x;
  const std::int64_t channels = slice.channels();
  const std::int64_t row = slice.shape().x * channels;
  const float* corner = &slice.values<float>()[top * row + left * channels];
  if (orientation.flip_y) corner += (size - 1) * row;
  if (orientation.flip_x) corner += (size - 1) * channels;
  std::int64_t down = orientation.flip_y ? -row : row;
  std::int64_t across = orientation.flip_x ? -channels : channels;
  if (orientation.transpose) std::swap(down, across);
  float* const result = patch.values<float>().data();
  for (std::int64_t c = 0; c < channels; ++c) {
    for (std::int64_t y = 0; y < size; ++y) {
      for (std::int64_t x = 0; x < size; ++x) {
        result[(y * size + x) * channels + c] = corner[y * down + x * across + c];
      }
    }
  }
}

Image make_patches(std::int64_t count, std::int64_t patch, std::int64_t channels) {
  return Image({.shape = {count, patch, patch}, .channels = channels, .type = DataType::float32});
}

}  // namespace

PatchSampler::PatchSampler(std::vector<Image> images, std::int64_t patch, Symmetries symmetries)
    : patch_(patch), symmetries_(symmetries) {
  std::int64_t pixels = 0;
  for (const Image& image : images) pixels += image.shape().size();
  std::int64_t wanted =
      pixels < 4 * patch * patch ? 0 : std::min(pixels / 20, most_held_out_pixels);
  std::vector<Image> held_out = {make_patches(0, patch, images.front().channels())};
  std::int64_t positions = 0;
  for (const Image& image : images) {
    for (std::int64_t z = 0; z < image.shape().z; ++z) {
      const Image slice = image.slice(z);
      const Shape& shape = slice.shape();
      const Shape starts{1, shape.y - patch + 1, shape.x - patch + 1};
      Shape corner;
      if (wanted > 0) {
        const std::int64_t length = std::clamp(wanted / patch, patch, std::min(shape.y, shape.x));
        corner = shape.x >= shape.y ? Shape{1, length, patch} : Shape{1, patch, length};
        const Region region{.y = Range{shape.y - corner.y, shape.y},
                            .x = Range{shape.x - corner.x, shape.x}};
        held_out.push_back(cover_with_patches(crop(slice, region), patch));
        wanted -= std::min(corner.size() + patch, wanted);
      }
      positions += starts.size() - std::min(corner.y, starts.y) * std::min(corner.x, starts.x);
      areas_.push_back({slice, corner, positions});
    }
  }
  held_out_ = stack_slices(held_out);
}

Image PatchSampler::draw(std::int64_t count, RandomKey key) const {
  Image patches = make_patches(count, patch_, held_out_.channels());
  for (std::int64_t i = 0; i < count; ++i) {
    const auto choose = [&](int what, std::int64_t limit) { return key[i][what].below(limit); };
    const Area& area = *std::ranges::upper_bound(areas_, choose(0, areas_.back().positions_end), {},
                                                 &Area::positions_end);
    const bool half_turn = choose(1, 2) == 1;
    const bool mirror = symmetries_.mirror && choose(2, 2) == 1;
    const Shape last{1, area.slice.shape().y - patch_, area.slice.shape().x - patch_};
    std::int64_t top = 0;
    std::int64_t left = 0;
    for (int attempt = 0;
         attempt == 0 || (top > last.y - area.held_out.y && left > last.x - area.held_out.x);
         ++attempt) {
      top = key[i][3][attempt].below(last.y + 1);
      left = key[i][4][attempt].below(last.x + 1);
    }
    copy_patch(area.slice, top, left,
               {half_turn, half_turn != mirror, symmetries_.transpose && choose(5, 2) == 1},
               patches.slice(i));
  }
  return patches;
}

Image cover_with_patches(const Image& image, std::int64_t patch) {
  const Shape& shape = image.shape();
  const Shape grid{shape.z, divide_up(shape.y, patch), divide_up(shape.x, patch)};
  const auto start = [&](std::int64_t i, std::int64_t count, std::int64_t length) {
    return count == 1 ? 0 : i * (length - patch) / (count - 1);
  };
  Image patches = make_patches(grid.size(), patch, image.channels());
  for (std::int64_t i = 0; i < grid.size(); ++i) {
    copy_patch(image.slice(i / grid.slice_size()), start(i / grid.x % grid.y, grid.y, shape.y),
               start(i % grid.x, grid.x, shape.x), {}, patches.slice(i));
  }
  return patches;
}

}  // namespace lithify
