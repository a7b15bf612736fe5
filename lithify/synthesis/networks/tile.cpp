#include "lithify/synthesis/networks/tile.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/synthesis/networks/tile.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

// The compiler vectorises these two loops for each CPU.
HWY_BEFORE_NAMESPACE();
namespace lithify::networks::HWY_NAMESPACE {
namespace {

void copy_unblocked(const float* HWY_RESTRICT from, float* HWY_RESTRICT to,
                    const std::uint32_t* edges, std::uint32_t blocking, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const float value = from[i];
    to[i] = (edges[i] & blocking) == 0 ? value : 0;
  }
}

void add_unblocked(const float* HWY_RESTRICT from, float* HWY_RESTRICT to,
                   const std::uint32_t* edges, std::uint32_t blocking, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const float value = from[i];
    to[i] += (edges[i] & blocking) == 0 ? value : -0.0F;
  }
}

}  // namespace
}  // namespace lithify::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify::networks {
namespace {

HWY_EXPORT(copy_unblocked);
HWY_EXPORT(add_unblocked);

constexpr std::uint32_t top = 1;
constexpr std::uint32_t bottom = 2;
constexpr std::uint32_t left = 4;
constexpr std::uint32_t right = 8;
constexpr std::uint32_t past_the_batch = 16;

}  // namespace

Range Tiling::reach(Range tiles) const {
  return {std::max<std::int64_t>(tiles.begin * size - batch.x - 1, 0),
          std::min(tiles.end * size + batch.x + 1, batch.size())};
}

Tile::Tile(const Tiling& tiling, std::int64_t index)
    : size_(tiling.size), first_(index * size_), width_(tiling.batch.x) {
  const Shape& batch = tiling.batch;
  edges_.fill(past_the_batch);
  const std::int64_t count = std::min(size_, batch.size() - first_);
  std::int64_t y = first_ / batch.x % batch.y;
  std::int64_t x = first_ % batch.x;
  for (std::int64_t i = 0; i < count; x = 0, y = y + 1 == batch.y ? 0 : y + 1) {
    const std::int64_t run = std::min(batch.x - x, count - i);
    std::fill_n(&edges_[i], run, (y == 0 ? top : 0) | (y == batch.y - 1 ? bottom : 0));
    if (x == 0) edges_[i] |= left;
    i += run;
    if (x + run == batch.x) edges_[i - 1] |= right;
  }
}

template <class Visit>
void Tile::for_each_tap(std::int64_t channels, Range pixels, Visit visit) const {
  constexpr std::array<std::uint32_t, 3> vertical = {top, 0, bottom};
  constexpr std::array<std::uint32_t, 3> horizontal = {left, 0, right};
  for (std::int64_t tap = 0; tap < 9; ++tap) {
    const std::int64_t start = first_ + (tap / 3 - 1) * width_ + (tap % 3 - 1) - pixels.begin;
    const Range columns{std::clamp<std::int64_t>(-start, 0, size_),
                        std::clamp<std::int64_t>(pixels.size() - start, 0, size_)};
    const std::uint32_t blocking = vertical[tap / 3] | horizontal[tap % 3] | past_the_batch;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      visit(9 * channel + tap, channel * pixels.size() + start, columns, blocking);
    }
  }
}

void Tile::unfold(const Planes<const float>& planes, Matrix& taps) const {
  const auto copy = HWY_DYNAMIC_POINTER(copy_unblocked);
  for_each_tap(planes.channels, planes.pixels,
               [&](auto row, auto start, Range columns, auto blocking) {
                 if (columns.size() < size_) std::fill_n(taps.row(row), size_, 0);
                 if (columns.size() == 0) return;
                 copy(planes.values + (start + columns.begin), taps.row(row) + columns.begin,
                      &edges_[columns.begin], blocking, columns.size());
               });
}

void Tile::fold(const Matrix& taps, const Planes<float>& planes) const {
  const auto add = HWY_DYNAMIC_POINTER(add_unblocked);
  for_each_tap(planes.channels, planes.pixels,
               [&](auto row, auto start, Range columns, auto blocking) {
                 if (columns.size() == 0) return;
                 add(taps.row(row) + columns.begin, planes.values + (start + columns.begin),
                     &edges_[columns.begin], blocking, columns.size());
               });
}

}  // namespace lithify::networks
#endif
