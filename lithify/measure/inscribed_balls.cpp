// Whether a ball lies inside its neighbour's depends only on the two radii, so a table decides it
// (Rémy and Thiel, 2005). That leaves the balls near the medial axis.

#include "lithify/measure/inscribed_balls.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "lithify/core/monitored_blocks.h"
#include "lithify/measure/set_bits.h"

namespace lithify {
namespace {

constexpr float shrinkage = 1 - 0x1p-20F;

/// Offsets to neighbours, each standing for all its mirror images. The near ones come first.
constexpr std::array<ByAxis<int>, 16> neighbours{{{0, 0, 1},
                                                  {0, 1, 0},
                                                  {0, 1, 1},
                                                  {1, 0, 0},
                                                  {1, 0, 1},
                                                  {1, 1, 0},
                                                  {1, 1, 1},
                                                  {0, 1, 2},
                                                  {0, 2, 1},
                                                  {1, 0, 2},
                                                  {2, 0, 1},
                                                  {1, 2, 0},
                                                  {2, 1, 0},
                                                  {1, 1, 2},
                                                  {1, 2, 1},
                                                  {2, 1, 1}}};
constexpr std::size_t near_neighbours = 7;

/// For each of those, the square that its ball must exceed to hold this one.
using Needs = std::array<float, neighbours.size()>;

/// Entry n serves every ball whose square is at most n. Larger ones than it lists are all kept.
std::vector<Needs> needs_table(const DistanceMap& distances) {
  const bool is_volume = distances.kind() == StackKind::volume;
  // Building it should cost little beside the image.
  const double voxels = static_cast<double>(distances.shape().size()) / 256;
  const double radius = is_volume ? std::cbrt(voxels) : std::sqrt(voxels);
  const auto size = static_cast<std::int64_t>(std::clamp(radius * radius, 256.0, 65536.0));
  const auto square = [&w = distances.weights()](double z, double y, double x) {
    return w.z * z * z + w.y * y * y + w.x * x * x;
  };
  std::vector<Needs> table(size + 1);
  for (int z = 0; is_volume ? square(z, 0, 0) < size : z == 0; ++z) {
    for (int y = 0; square(z, y, 0) < size; ++y) {
      for (int x = 0; square(z, y, x) < size; ++x) {
        Needs& needs = table[static_cast<std::int64_t>(square(z, y, x)) + 1];
        for (std::size_t i = 0; i < needs.size(); ++i) {
          const auto& [dz, dy, dx] = neighbours[i];
          needs[i] = std::max<float>(needs[i], square(z + dz, y + dy, x + dx));
        }
      }
    }
  }
  for (std::int64_t n = 1; n <= size; ++n) {
    // At least n, so that of two equal balls neither drops the other.
    for (std::size_t i = 0; i < neighbours.size(); ++i) {
      table[n][i] = std::max<float>({table[n][i], table[n - 1][i], 1.0F * n});
    }
  }
  return table;
}

/// Tries the neighbours from `First` up to `End`. In sections, those along z repeat others.
template <std::size_t First, std::size_t End>
bool lies_in_a_neighbour(const float* centre, const ByAxis<std::int64_t>& steps,
                         const Needs& needs) {
  float excess = 0;
#pragma GCC unroll 16
  for (std::size_t i = First; i < End; ++i) {
    const ByAxis<int> offset = neighbours[i];
    const auto along_x = [&](const float* at) { return std::max(at[-offset.x], at[offset.x]); };
    const auto along_y = [&](const float* at) {
      return std::max(along_x(at - offset.y * steps.y), along_x(at + offset.y * steps.y));
    };
    const float largest =
        std::max(along_y(centre - offset.z * steps.z), along_y(centre + offset.z * steps.z));
    excess = std::max(excess, largest * shrinkage - needs[i]);
  }
  return excess > 0;
}

/// Adds those of up to 64 voxels, in consecutive rows from (z, y) of the tile.
void add_balls(const PackedMask& pores, const DistanceMap& distances,
               const std::vector<Needs>& table, const ByAxis<std::int64_t>& corner, int z, int y,
               int width, std::vector<Ball>& balls) {
  const int width_bits = std::countr_zero<unsigned>(width);
  std::uint64_t voxels = 0;
  for (int i = 0; i * width < 64 && corner.y + y + i < pores.shape().y; ++i) {
    const PackedMask::Word word = pores.row(corner.z + z, corner.y + y + i)[corner.x / 64];
    voxels |= (word >> (corner.x % 64) & ~std::uint64_t{0} >> (64 - width)) << (i * width);
  }
  const ByAxis<std::int64_t> steps = distances.steps();
  const float* const first = &distances[distances.index(corner.z + z, corner.y + y, corner.x)];
  const auto centre = [&](int i) {
    return first + (i >> width_bits) * steps.y + (i & (width - 1));
  };
  std::uint64_t held = 0;
  for_set_bits(voxels, [&](int i) {
    const auto entry = static_cast<std::int64_t>(*centre(i) * shrinkage) + 1;
    if (entry >= std::ssize(table)) return;
    bool is_held = lies_in_a_neighbour<0, near_neighbours>(centre(i), steps, table[entry]);
    // The far neighbours hardly ever hold a small ball that the near ones do not.
    if (entry > 100 && !is_held) {
      is_held =
          lies_in_a_neighbour<near_neighbours, neighbours.size()>(centre(i), steps, table[entry]);
    }
    held |= std::uint64_t{is_held} << i;
  });
  for_set_bits(voxels & ~held, [&](int i) {
    balls.push_back({.square = *centre(i) * shrinkage,
                     .level = level_of(*centre(i)),
                     .z = static_cast<std::uint16_t>(z),
                     .y = static_cast<std::uint16_t>(y + (i >> width_bits)),
                     .x = static_cast<std::uint16_t>(i & (width - 1))});
  });
}

Shape tile_shape_for(StackKind kind) {
  return kind == StackKind::volume ? Shape{16, 32, 16} : Shape{1, 64, 64};
}

Shape count_tiles(const Shape& shape, const Shape& tile) {
  return {divide_up(shape.z, tile.z), divide_up(shape.y, tile.y), divide_up(shape.x, tile.x)};
}

}  // namespace

InscribedBalls::InscribedBalls(const PackedMask& pores, const DistanceMap& distances,
                               const Monitor& monitor)
    : kind_(distances.kind()),
      unit_(distances.unit()),
      weights_(distances.weights()),
      tile_shape_(tile_shape_for(kind_)),
      tile_counts_(count_tiles(distances.shape(), tile_shape_)),
      tiles_(tile_counts_.size()) {
  const std::vector<Needs> table = needs_table(distances);
  const Shape& shape = pores.shape();
  const auto fill_tiles = [&](Range block) {
    std::vector<Ball> balls;
    for (std::int64_t i = block.begin; i < block.end; ++i) {
      Tile& tile = tiles_[i];
      tile.corner = {i / tile_counts_.slice_size() * tile_shape_.z,
                     i / tile_counts_.x % tile_counts_.y * tile_shape_.y,
                     i % tile_counts_.x * tile_shape_.x};
      balls.clear();
      for (int z = 0; z < std::min(tile_shape_.z, shape.z - tile.corner.z); ++z) {
        for (int y = 0; y < std::min(tile_shape_.y, shape.y - tile.corner.y);
             y += 64 / tile_shape_.x) {
          add_balls(pores, distances, table, tile.corner, z, y, tile_shape_.x, balls);
        }
      }
      tile.balls = balls;
      for (const Ball& ball : balls)
        tile.largest_square = std::max(tile.largest_square, ball.square);
    }
  };
  monitored_blocks(tile_counts_.size(), 16, monitor, "Inscribing balls", fill_tiles);
}

double InscribedBalls::memory(const Shape& shape, StackKind kind, double pore_voxels) {
  const Shape counts = count_tiles(shape, tile_shape_for(kind));
  return sizeof(Ball) * pore_voxels + 2.0 * sizeof(Tile) * counts.z * counts.y * counts.x;
}

}  // namespace lithify
