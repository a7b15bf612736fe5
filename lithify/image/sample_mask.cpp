#include "lithify/image/sample_mask.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include "lithify/core/parallel.h"

namespace lithify {
namespace {

std::vector<SampleMask::Runs> runs_of(const ImageSource& mask, const Monitor& monitor) {
  std::vector<SampleMask::Runs> slices(mask.shape().z);
  mask.for_each_slab(monitor, "Reading the mask", [&](const Mask& slab, std::int64_t first) {
    parallel_for(slab.shape().z,
                 [&](std::int64_t z) { slices[first + z] = find_runs(slab.slice(z)); });
  });
  return slices;
}

SampleMask::Runs whole_rows(const Shape& shape) {
  SampleMask::Runs runs(shape.y);
  for (std::int32_t y = 0; y < shape.y; ++y) runs[y] = {y, 0, static_cast<std::int32_t>(shape.x)};
  return runs;
}

std::int64_t bytes_per_pixel(const ImageLayout& layout) {
  return layout.channels * bytes_per_value(layout.type);
}

std::span<const std::byte> bytes_of(const Image& slice, const Run& run) {
  const std::int64_t pixel = bytes_per_pixel(slice.layout());
  return slice.bytes().subspan((run.y * slice.shape().x + run.begin) * pixel, run.size() * pixel);
}

/// The voxels inside with the numbers `wanted`.
Image gather(const ImageSource& source, const SampleMask& mask, Range wanted) {
  ImageLayout layout = source.layout();
  layout.shape = {wanted.size(), 1, 1};
  Image column(layout);
  const std::int64_t pixel = bytes_per_pixel(layout);
  const auto slice_holding = [&](std::int64_t voxel) {
    return *std::ranges::partition_point(std::views::iota(0L, mask.shape().z), [&](std::int64_t z) {
      return mask.count_before(z + 1) <= voxel;
    });
  };
  const auto copy_slice = [&](const Image& slice, std::int64_t z) {
    std::int64_t next = mask.count_before(z);
    for (const Run& run : mask.runs(z)) {
      const Range part{std::max(next, wanted.begin), std::min(next + run.size(), wanted.end)};
      if (part.size() > 0) {
        std::memcpy(&column.bytes()[(part.begin - wanted.begin) * pixel],
                    &bytes_of(slice, run)[(part.begin - next) * pixel], part.size() * pixel);
      }
      next += run.size();
    }
  };
  if (wanted.size() == 0) return column;
  const Range slices{slice_holding(wanted.begin), slice_holding(wanted.end - 1) + 1};
  source.slices(slices).for_each_slab({}, "", [&](const Image& slab, std::int64_t first) {
    parallel_for(slab.shape().z,
                 [&](std::int64_t z) { copy_slice(slab.slice(z), slices.begin + first + z); });
  });
  return column;
}

/// Each pixel outside repeats the last one inside, and those before the first repeat that.
void fill_slice(const Image& slice, std::span<const Run> runs, std::span<const std::byte> first,
                Image filled) {
  const std::size_t pixel = bytes_per_pixel(slice.layout());
  const std::int64_t width = slice.shape().x;
  std::span<const std::byte> last = first.first(pixel);
  std::byte* next = filled.bytes().data();
  const auto repeat_until = [&](std::int64_t position) {
    while (next < filled.bytes().data() + position * pixel)
      next = std::ranges::copy(last, next).out;
  };
  for (const Run& run : runs) {
    const std::span<const std::byte> inside = bytes_of(slice, run);
    repeat_until(run.y * width);
    last = inside.first(pixel);
    repeat_until(run.y * width + run.begin);
    next = std::ranges::copy(inside, next).out;
    last = inside.last(pixel);
  }
  repeat_until(slice.shape().size());
}

}  // namespace

SampleMask::SampleMask(const Shape& shape) : SampleMask(shape, {whole_rows(shape)}) {}

SampleMask::SampleMask(const Shape& shape, std::vector<Runs> slices)
    : shape_(shape),
      slices_(std::make_shared<const std::vector<Runs>>(std::move(slices))),
      counts_{0} {
  for (std::int64_t z = 0; z < shape.z; ++z) counts_.push_back(counts_.back() + area_of(runs(z)));
}

SampleMask::SampleMask(const ImageSource& mask, std::int64_t depth, const Monitor& monitor)
    : SampleMask({depth, mask.shape().y, mask.shape().x}, runs_of(mask, monitor)) {}

std::span<const Run> SampleMask::runs(std::int64_t z) const {
  return (*slices_)[slices_->size() == 1 ? 0 : first_ + z];
}

SampleMask SampleMask::slices(Range range) const {
  SampleMask part = *this;
  part.shape_.z = range.size();
  part.first_ += range.begin;
  part.counts_.clear();
  for (std::int64_t z = range.begin; z <= range.end; ++z)
    part.counts_.push_back(counts_[z] - counts_[range.begin]);
  return part;
}

bool SampleMask::is_at_rim(std::int64_t z, const Run& run) const {
  const std::span<const Run> all = runs(z);
  return std::ranges::any_of(std::views::iota(run.y - 1, run.y + 2), [&](std::int32_t y) {
    const auto after = std::ranges::lower_bound(all, Run{y, run.begin, 0});
    return after == all.begin() || after[-1].y != y || after[-1].end <= run.end;
  });
}

void SampleMask::locate(std::span<std::int64_t> voxels) const {
  auto next = voxels.begin();
  std::int64_t passed = 0;
  for (std::int64_t z = 0; z < shape_.z; ++z) {
    for (const Run& run : runs(z)) {
      for (; next != voxels.end() && *next < passed + run.size(); ++next)
        *next += (z * shape_.y + run.y) * shape_.x + run.begin - passed;
      passed += run.size();
    }
  }
}

Mask SampleMask::draw() const {
  Mask mask = make_mask(shape_);
  parallel_for(shape_.z, [&](std::int64_t z) {
    const std::span<std::uint8_t> pixels = mask.slice(z).values<std::uint8_t>();
    std::ranges::fill(pixels, 0);
    for (const Run& run : runs(z))
      std::fill_n(&pixels[run.y * shape_.x + run.begin], run.size(), 1);
  });
  return mask;
}

ImageSource values_inside(const ImageSource& source, const std::optional<SampleMask>& mask) {
  if (!mask) return source;
  ImageLayout layout = source.layout();
  layout.shape = {mask->count(), 1, 1};
  return ImageSource(layout, [source, inside = *mask](
                                 Range voxels) { return gather(source, inside, voxels); })
      .in_slabs_of(source.slab_depth() * source.layout().bytes_per_slice())
      .held_if_small();
}

Image clear_outside(const Image& image, const SampleMask& mask) {
  Image cleared(image.layout());
  parallel_for(image.shape().z, [&](std::int64_t z) {
    const Image slice = image.slice(z);
    const std::span<std::byte> target = cleared.slice(z).bytes();
    std::ranges::fill(target, std::byte{0});
    for (const Run& run : mask.runs(z)) {
      const std::span<const std::byte> inside = bytes_of(slice, run);
      std::ranges::copy(inside, &target[inside.data() - slice.bytes().data()]);
    }
  });
  return cleared;
}

Image fill_outside(const Image& image, const SampleMask& mask) {
  const Image any_inside = gather(image, mask, {0, 1});
  Image filled(image.layout());
  parallel_for(image.shape().z, [&](std::int64_t z) {
    const Image slice = image.slice(z);
    const std::span<const Run> runs = mask.runs(z);
    fill_slice(slice, runs, runs.empty() ? any_inside.bytes() : bytes_of(slice, runs.front()),
               filled.slice(z));
  });
  return filled;
}

}  // namespace lithify
