#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lithify/pores/moments.h"
#include "lithify/pores/raster.h"

namespace lithify {

/// Keep one for many pores: it reuses memory.
class GeodesicFinder {
 public:
  /// The length of the shortest path inside the pore between the centres of its two most distant
  /// pixels. Round a hole it may fall short of the longest such path. Overwrites the cells.
  double length(PoreRaster& raster, const Moments& moments);

 private:
  std::int64_t choose_pose(const PoreRaster& raster, const Moments& moments);
  std::int64_t farthest_from(std::int64_t start, PoreRaster& raster);
  void walk_back(std::int64_t end, const PoreRaster& raster);

  /// Straightens and reverses the path, and returns its new length.
  double pull_taut(const PoreRaster& raster);

  std::array<std::int64_t, 8> neighbours_{};  ///< Four across edges, then four across corners.
  std::array<std::vector<std::int64_t>, 8> buckets_;
  std::vector<std::int64_t> path_;
  std::vector<std::int64_t> pulled_;
};

}  // namespace lithify
