// A watershed of the distance to the pore wall. Pixels are flooded from the widest down, each
// joining its widest neighbour. Where two basins first meet is the throat between them, and they
// stay apart only if it is much narrower than both.

#include "lithify/pores/throats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "lithify/core/disjoint_sets.h"
#include "lithify/core/monitored_blocks.h"
#include "lithify/pores/raster.h"

namespace lithify {
namespace {

using Part = std::vector<Run>;

struct Pixel {
  std::int32_t squared_distance;
  std::int64_t cell;

  double radius() const { return std::sqrt(squared_distance) - 0.5; }
};

std::vector<Pixel> widest_first(PoreRaster& raster, LineDistance& transform) {
  raster.fill_squared_distances(transform);
  std::vector<Pixel> pixels;
  for (const Run& run : raster.pore()) {
    for (auto cell = raster.index(run.y, run.begin); cell < raster.index(run.y, run.end); ++cell) {
      pixels.push_back({raster[cell], cell});
    }
  }
  std::ranges::stable_sort(pixels, std::greater(), &Pixel::squared_distance);
  return pixels;
}

/// A flooded cell holds the complement of its rank, so a basin's root is its widest pixel.
DisjointSets flood(PoreRaster& raster, const std::vector<Pixel>& pixels, double ratio) {
  constexpr double roughness = 1;  // Pixels. A smaller change of radius may be only the grid's.
  const std::int64_t down = raster.stride();
  const std::array<std::int64_t, 8> offsets{-1,        1,        -down,    down,
                                            -down - 1, 1 - down, down - 1, down + 1};
  DisjointSets basins(std::ssize(pixels));
  std::vector<std::int32_t> flooded;
  for (std::int32_t rank = 0; rank < std::ssize(pixels); ++rank) {
    const Pixel& pixel = pixels[rank];
    raster[pixel.cell] = ~rank;
    flooded.clear();
    for (const std::int64_t offset : offsets) {
      if (raster[pixel.cell + offset] < 0) flooded.push_back(~raster[pixel.cell + offset]);
    }
    if (flooded.empty()) continue;
    basins.absorb(basins.root(std::ranges::min(flooded)), rank);
    for (const std::int32_t neighbour : flooded) {
      const auto [wider, narrower] = std::minmax({basins.root(rank), basins.root(neighbour)});
      if (wider == narrower) continue;
      const double body = pixels[narrower].radius();
      if (pixel.radius() >= std::min(ratio * body, body - roughness)) {
        basins.absorb(wider, narrower);
      }
    }
  }
  return basins;
}

void split(Component pore, double ratio, LineDistance& transform, std::vector<Part>& result) {
  PoreRaster raster(pore);
  DisjointSets basins = flood(raster, widest_first(raster, transform), ratio);
  std::map<std::int64_t, Part> parts;
  for (const Run& run : pore) {
    const auto basin = [&](std::int32_t x) { return basins.root(~raster[raster.index(run.y, x)]); };
    for (std::int32_t begin = run.begin, end = begin + 1; begin < run.end; ++end) {
      if (end < run.end && basin(end) == basin(begin)) continue;
      parts[basin(begin)].push_back({run.y, begin, end});
      begin = end;
    }
  }
  for (auto& [basin, part] : parts) result.push_back(std::move(part));
}

}  // namespace

Components split_at_throats(const Components& pores, double ratio, const Monitor& monitor) {
  constexpr std::int64_t chunk_size = 64;
  std::vector<std::vector<Part>> chunks(divide_up(pores.size(), chunk_size));
  monitored_blocks(pores.size(), chunk_size, monitor, "Splitting pores", [&](Range chunk) {
    LineDistance transform;
    for (std::int64_t i = chunk.begin; i < chunk.end; ++i) {
      split(pores[i], ratio, transform, chunks[chunk.begin / chunk_size]);
    }
  });
  std::vector<Component> parts;
  for (const auto& chunk : chunks) parts.insert(parts.end(), chunk.begin(), chunk.end());
  std::ranges::sort(parts, {}, [](Component part) { return part.front(); });
  Components result{.shape = pores.shape};
  for (const Component part : parts) result.push_back(part);
  return result;
}

}  // namespace lithify
