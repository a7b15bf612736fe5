#include "lithify/image/inner_box.h"

#include <algorithm>
#include <vector>

#include "lithify/image/crop.h"

namespace lithify {
namespace {

using Runs = SampleMask::Runs;

Runs common_runs(std::span<const Run> first, std::span<const Run> second) {
  Runs common;
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    const Run both{a->y, std::max(a->begin, b->begin), std::min(a->end, b->end)};
    if (a->y == b->y && both.size() > 0) common.push_back(both);
    ++(std::pair(a->y, a->end) < std::pair(b->y, b->end) ? a : b);
  }
  return common;
}

std::int64_t area_of(const Bounds& bounds) { return bounds.y.size() * bounds.x.size(); }

/// The largest rectangle under the histogram of the columns that end in a run.
Bounds largest_above(const Run& run, std::span<const Range> columns) {
  std::vector<std::int64_t> rising;
  Bounds best;
  for (std::int64_t x = run.begin; x <= run.end; ++x) {
    const std::int64_t height = x < run.end ? columns[x].size() : 0;
    while (!rising.empty() && columns[rising.back()].size() >= height) {
      const Range rows = columns[rising.back()];
      rising.pop_back();
      const Bounds found{rows, {rising.empty() ? run.begin : rising.back() + 1, x}};
      if (area_of(found) > area_of(best)) best = found;
    }
    rising.push_back(x);
  }
  return best;
}

Bounds largest_rectangle(std::span<const Run> runs, std::int64_t width) {
  std::vector<Range> columns(width);
  Bounds best;
  for (const Run& run : runs) {
    for (std::int64_t x = run.begin; x < run.end; ++x)
      columns[x] = {columns[x].end == run.y ? columns[x].begin : run.y, run.y + 1};
    const Bounds found = largest_above(run, columns);
    if (area_of(found) > area_of(best)) best = found;
  }
  return best;
}

}  // namespace

Region inner_box(const SampleMask& mask) {
  Range depth{0, mask.shape().z};
  while (depth.size() > 1 && mask.runs(depth.begin).empty()) ++depth.begin;
  while (depth.size() > 1 && mask.runs(depth.end - 1).empty()) --depth.end;
  const std::int64_t count = std::min<std::int64_t>(depth.size(), 16);
  const auto start_of = [&](std::int64_t part) {
    return depth.begin + part * depth.size() / count;
  };
  std::vector<Runs> parts;
  for (std::int64_t part = 0; part < count; ++part) {
    const std::span<const Run> first = mask.runs(start_of(part));
    Runs& common = parts.emplace_back(first.begin(), first.end());
    for (std::int64_t z = start_of(part) + 1; z < start_of(part + 1); ++z)
      common = common_runs(common, mask.runs(z));
  }
  Region best;
  std::int64_t best_size = 0;
  // The longest come first, and rule out most of the others by their area alone.
  for (std::int64_t length = count; length > 0; --length) {
    for (std::int64_t first = 0; first + length <= count; ++first) {
      Runs common = parts[first];
      for (std::int64_t i = 1; i < length; ++i) common = common_runs(common, parts[first + i]);
      const Range z{start_of(first), start_of(first + length)};
      if (z.size() * lithify::area_of(common) <= best_size) continue;
      const Bounds bounds = largest_rectangle(common, mask.shape().x);
      if (z.size() * area_of(bounds) <= best_size) continue;
      best = {z, bounds.y, bounds.x};
      best_size = z.size() * area_of(bounds);
    }
  }
  if (best_size > 0) return best;
  // No pixel lasts through a part.
  const Bounds bounds = largest_rectangle(mask.runs(depth.begin), mask.shape().x);
  return {Range{depth.begin, depth.begin + 1}, bounds.y, bounds.x};
}

ImageSource middle_of(const ImageSource& source, const std::optional<SampleMask>& mask) {
  if (!mask) return source;
  std::int64_t z = 0;
  while (2 * mask->count_before(z + 1) < mask->count()) ++z;
  const Region box = inner_box(mask->slices({z, z + 1}));
  return crop(source, {.y = box.y, .x = box.x});
}

}  // namespace lithify
