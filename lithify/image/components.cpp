// Connected components on runs: rows are run-length coded in parallel, runs that touch are joined
// by union-find, and a counting sort gathers each component's runs. No label is stored for a pixel.

#include "lithify/image/components.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "lithify/core/disjoint_sets.h"
#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

void append_runs(std::span<const std::uint8_t> row, std::int32_t y, std::vector<Run>& runs) {
  const auto width = static_cast<std::int32_t>(row.size());
  const auto next = [&](int value, std::int32_t from) {
    const void* found = std::memchr(row.data() + from, value, width - from);
    if (!found) return width;
    return static_cast<std::int32_t>(static_cast<const std::uint8_t*>(found) - row.data());
  };
  for (std::int32_t begin = next(1, 0); begin < width; begin = next(1, runs.back().end)) {
    runs.push_back({y, begin, next(0, begin)});
  }
}

}  // namespace

std::vector<Run> find_runs(const Mask& mask) {
  const Shape& shape = mask.shape();
  if (shape.z != 1 || std::max(shape.y, shape.x) >= std::numeric_limits<std::int32_t>::max()) {
    throw InputError("components are found in one 2D image, not in {}", to_string(shape));
  }
  const std::span<const std::uint8_t> pixels = mask.values<std::uint8_t>();
  constexpr std::int64_t band_rows = 64;
  std::vector<std::vector<Run>> bands(divide_up(shape.y, band_rows));
  parallel_for(std::ssize(bands), [&](std::int64_t band) {
    for (auto y = band * band_rows; y < std::min(shape.y, (band + 1) * band_rows); ++y) {
      append_runs(pixels.subspan(y * shape.x, shape.x), static_cast<std::int32_t>(y), bands[band]);
    }
  });
  std::vector<Run> runs;
  for (auto& band : bands) {
    runs.insert(runs.end(), band.begin(), band.end());
    band = std::vector<Run>();
  }
  return runs;
}

void Components::push_back(Component component) {
  runs.insert(runs.end(), component.begin(), component.end());
  starts.push_back(std::ssize(runs));
}

Bounds bounds_of(Component component) {
  Bounds bounds{.y = {component.front().y, component.back().y + 1},
                .x = {component.front().begin, component.front().end}};
  for (const Run& run : component) {
    bounds.x.begin = std::min<std::int64_t>(bounds.x.begin, run.begin);
    bounds.x.end = std::max<std::int64_t>(bounds.x.end, run.end);
  }
  return bounds;
}

std::int64_t area_of(Component component) {
  std::int64_t area = 0;
  for (const Run& run : component) area += run.size();
  return area;
}

Components find_components(const Mask& mask) {
  const std::vector<Run> runs = find_runs(mask);
  DisjointSets sets(std::ssize(runs));
  for_touching_runs(runs, [&](std::int64_t upper, std::int64_t lower) { sets.join(upper, lower); });

  // A root is its component's first run, so numbering the roots in order gives raster order.
  Components components{.shape = mask.shape(), .runs = std::vector<Run>(runs.size())};
  std::vector<std::int64_t> labels(runs.size());
  for (std::int64_t i = 0; i < std::ssize(runs); ++i) {
    const std::int64_t root = sets.root(i);
    labels[i] = root == i ? components.size() : labels[root];
    if (root == i) components.starts.push_back(0);
    ++components.starts[labels[i] + 1];
  }
  std::partial_sum(components.starts.begin(), components.starts.end(), components.starts.begin());
  std::vector<std::int64_t> next = components.starts;
  for (std::size_t i = 0; i < runs.size(); ++i) components.runs[next[labels[i]]++] = runs[i];
  return components;
}

}  // namespace lithify
