// Two sweeps find the ends: the pixel farthest from any start, then the pixel farthest from that.
// A sweep is Dijkstra's algorithm with Dial's ring of buckets, on steps of 5 and 7 that stand for
// 1 and the root of 2. Such steps overstate a slanting line by up to 8%, so the path is then pulled
// taut along lines of sight, and that polyline is measured.

#include "lithify/pores/geodesic.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace lithify {
namespace {

constexpr std::array<std::int32_t, 8> step_costs{5, 5, 5, 5, 7, 7, 7, 7};

struct Offset {
  std::int64_t x;
  std::int64_t y;
};

Offset offset_between(std::int64_t from, std::int64_t to, std::int64_t stride) {
  return {to % stride - from % stride, to / stride - from / stride};
}

/// Whether `test` holds for each cell of Bresenham's line, from the one after `from` up to `to`.
template <class Test>
bool all_along(const PoreRaster& raster, std::int64_t from, std::int64_t to, Test test) {
  const Offset offset = offset_between(from, to, raster.stride());
  std::pair major(std::abs(offset.x), offset.x < 0 ? -1 : std::int64_t{1});
  std::pair minor(std::abs(offset.y), offset.y < 0 ? -raster.stride() : raster.stride());
  if (major.first < minor.first) std::swap(major, minor);
  for (std::int64_t cell = from, error = major.first; cell != to;) {
    error += 2 * minor.first;
    const bool aside = error >= 2 * major.first;
    error -= aside ? 2 * major.first : 0;
    cell += major.second + (aside ? minor.second : 0);
    if (!test(cell)) return false;
  }
  return true;
}

}  // namespace

double GeodesicFinder::length(PoreRaster& raster, const Moments& moments) {
  const std::int64_t start = farthest_from(choose_pose(raster, moments), raster);
  walk_back(farthest_from(start, raster), raster);
  // A pull overshoots each bend, which a second pull from the other end takes back.
  pull_taut(raster);
  return pull_taut(raster);
}

/// Ties between paths fall to the starting pixel and the order of the neighbours. Both are set in
/// axes chosen from the pore's own moments, so that its mirror images get the same length.
std::int64_t GeodesicFinder::choose_pose(const PoreRaster& raster, const Moments& moments) {
  const Moments& m = moments;
  std::array<double, 6> best{-1};
  Offset u{};
  Offset v{};
  const auto consider = [&](const std::array<double, 6>& key, Offset first, Offset second) {
    if (key > best) std::tie(best, u, v) = std::tuple(key, first, second);
  };
  for (const int a : {1, -1}) {
    for (const int b : {1, -1}) {
      consider({m.xx, a * b * m.xy, a * m.xxx, b * m.xxy, a * m.xyy, b * m.yyy}, {a, 0}, {0, b});
      consider({m.yy, a * b * m.xy, a * m.yyy, b * m.xyy, a * m.xxy, b * m.xxx}, {0, a}, {b, 0});
    }
  }
  const std::int64_t du = u.x + u.y * raster.stride();
  const std::int64_t dv = v.x + v.y * raster.stride();
  neighbours_ = {du, -du, dv, -dv, du + dv, -du - dv, du - dv, dv - du};

  std::array<std::int64_t, 3> first{std::numeric_limits<std::int64_t>::max()};
  for (const Run& run : raster.pore()) {
    for (const std::int64_t x : {run.begin, run.end - 1}) {
      first =
          std::min(first, {u.x * x + u.y * run.y, v.x * x + v.y * run.y, raster.index(run.y, x)});
    }
  }
  return first[2];
}

std::int64_t GeodesicFinder::farthest_from(std::int64_t start, PoreRaster& raster) {
  raster.fill(std::numeric_limits<std::int32_t>::max());
  std::array<std::size_t, 8> sizes{};
  const auto make_room = [&](std::size_t bucket, std::size_t more) {
    if (buckets_[bucket].size() < sizes[bucket] + more) {
      buckets_[bucket].resize(2 * (sizes[bucket] + more));
    }
    return buckets_[bucket].data() + sizes[bucket];
  };
  // Distances start at 1, since 0 marks the outside.
  *make_room(1, 1) = start;
  sizes[1] = 1;
  raster[start] = 1;
  std::int64_t farthest = start;
  for (std::int32_t distance = 1; distance <= raster[farthest] + step_costs.back(); ++distance) {
    const std::span cells(buckets_[distance % 8].data(), std::exchange(sizes[distance % 8], 0));
    if (cells.empty()) continue;
    for (const std::size_t group : {0, 4}) {
      const std::int32_t reached = distance + step_costs[group];
      std::int64_t* next = make_room(reached % 8, 4 * cells.size());
      for (const std::int64_t cell : cells) {
        if (raster[cell] != distance) continue;
        farthest = cell;
        // Free of branches: whether a neighbour improves is too even a bet to predict.
        for (std::size_t i = group; i < group + 4; ++i) {
          const std::int64_t neighbour = cell + neighbours_[i];
          const std::int32_t known = raster[neighbour];
          raster[neighbour] = std::min(known, reached);
          *next = neighbour;
          next += static_cast<int>(reached < known);
        }
      }
      sizes[reached % 8] = next - buckets_[reached % 8].data();
    }
  }
  return farthest;
}

void GeodesicFinder::walk_back(std::int64_t end, const PoreRaster& raster) {
  path_.assign(1, end);
  for (std::int64_t cell = end; raster[cell] != 1; path_.push_back(cell)) {
    std::size_t i = 0;
    while (raster[cell + neighbours_[i]] == 0 ||
           raster[cell + neighbours_[i]] + step_costs[i] != raster[cell]) {
      ++i;
    }
    cell += neighbours_[i];
  }
}

double GeodesicFinder::pull_taut(const PoreRaster& raster) {
  const auto is_pore = [&](std::int64_t cell) { return raster[cell] != 0; };
  const auto keep = [&](std::int64_t cell) {
    pulled_.push_back(cell);
    return true;
  };
  pulled_.assign(1, path_.front());
  double length = 0;
  for (std::size_t anchor = 0; anchor + 1 < path_.size();) {
    // Bisect for a far point still in sight, trying the end first: most pores are that simple.
    std::size_t seen = anchor + 1;
    std::size_t hidden = path_.size();
    for (std::size_t probe = hidden - 1; probe > seen; probe = (seen + hidden) / 2) {
      (all_along(raster, path_[anchor], path_[probe], is_pore) ? seen : hidden) = probe;
    }
    const Offset leg = offset_between(path_[anchor], path_[seen], raster.stride());
    length += std::sqrt(static_cast<double>(leg.x * leg.x + leg.y * leg.y));
    all_along(raster, path_[anchor], path_[seen], keep);
    anchor = seen;
  }
  path_.assign(pulled_.rbegin(), pulled_.rend());
  return length;
}

}  // namespace lithify
