#pragma once

#include <cstdint>
#include <vector>

#include "lithify/measure/distance_map.h"
#include "lithify/measure/radius_level.h"

namespace lithify {

/// The voxels that are nearer to a centre than any solid voxel is.
struct Ball {
  float square = 0;        ///< Of its radius, less a little so that rounding decides no tie.
  RadiusLevel level = 0;   ///< What it gives to the voxels in it: at first, its own radius.
  std::uint16_t z : 4 {};  ///< The centre, from the corner of its tile.
  std::uint16_t y : 6 {};
  std::uint16_t x : 6 {};
};

/// The balls about the pore voxels, without most of those that lie inside a neighbour's, filed by
/// the tile of the image that their centre is in.
class InscribedBalls {
 public:
  static constexpr std::int64_t most_tile_voxels = 8192;

  struct Tile {
    ByAxis<std::int64_t> corner{};
    std::vector<Ball> balls{};  ///< In raster order.
    float largest_square = 0;
  };

  InscribedBalls(const PackedMask& pores, const DistanceMap& distances, const Monitor& monitor);

  /// Bytes that they take at most.
  static double memory(const Shape& shape, StackKind kind, double pore_voxels);

  StackKind kind() const { return kind_; }
  double unit() const { return unit_; }  ///< As the distance map's, and so are the weights.
  const ByAxis<float>& weights() const { return weights_; }

  const Shape& tile_shape() const { return tile_shape_; }
  const Shape& tile_counts() const { return tile_counts_; }

  /// In raster order.
  std::vector<Tile>& tiles() { return tiles_; }
  const std::vector<Tile>& tiles() const { return tiles_; }

 private:
  StackKind kind_;
  double unit_;
  ByAxis<float> weights_;
  Shape tile_shape_;
  Shape tile_counts_;
  std::vector<Tile> tiles_;
};

}  // namespace lithify
