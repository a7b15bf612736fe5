// Invasion percolation on the distance map: a flood from the faces always takes the widest voxel on
// its front next, so the narrowest voxel taken so far is the throat on the best way to it. One
// flood thus serves all radii.

#include "lithify/measure/invasion.h"

#include <algorithm>
#include <limits>

#include "lithify/measure/ball_cover.h"
#include "lithify/measure/sample_axes.h"
#include "lithify/measure/set_bits.h"

namespace lithify {
namespace {

class Flood {
 public:
  Flood(const PackedMask& pores, const DistanceMap& distances)
      : distances_(distances), dry_(distances.index_count() / 16) {
    const Shape& shape = pores.shape();
    for (std::int64_t row = 0; row < shape.z * shape.y; ++row) {
      std::uint16_t* const dry = &dry_[distances.index(row / shape.y, row % shape.y, 0) / 16];
      const PackedMask::Word* const words = pores.row(0, row);
      for (std::int64_t i = 0; 16 * i < shape.x; ++i) dry[i] = words[i / 4] >> (16 * (i % 4));
    }
    const auto [z, y, x] = distances.steps();
    steps_ = {x, -x, y, -y};
    if (distances.kind() == StackKind::volume) {
      steps_.insert(steps_.end(), {z, -z});
    } else {
      steps_.insert(steps_.end(), {y + x, y - x, x - y, -x - y});
    }
  }

  /// Opens the face at `position` along `axis`.
  void open(Axis axis, std::int64_t position) {
    const Shape& shape = distances_.shape();
    ByAxis<Range> face{{0, shape.z}, {0, shape.y}, {0, shape.x}};
    face[axis] = {position, position + 1};
    for (std::int64_t z = face.z.begin; z < face.z.end; ++z) {
      for (std::int64_t y = face.y.begin; y < face.y.end; ++y) {
        for (std::int64_t x = face.x.begin; x < face.x.end; ++x) {
          const std::int64_t index = distances_.index(z, y, x);
          if (is_dry(index)) reach(index, std::numeric_limits<RadiusLevel>::max());
        }
      }
    }
  }

  /// Calls `take(index, throat)` for each voxel that can be reached, the widest throats first,
  /// until it returns false. The distances of voxels that have been taken are not read again.
  template <class Take>
  void run(const Monitor& monitor, Take take) {
    std::int64_t taken = 0;
    for (; !fronts_.empty(); fronts_.pop_back()) {
      const auto throat = static_cast<RadiusLevel>(fronts_.size() - 1);
      for (auto& front = fronts_.back(); !front.empty();) {
        const std::int64_t index = front.back();
        front.pop_back();
        if (!take(index, throat)) return;
        // One branch for each dry neighbour is mispredicted less than one for each neighbour.
        unsigned dry = 0;
        for (std::size_t i = 0; i < steps_.size(); ++i)
          dry |= unsigned{is_dry(index + steps_[i])} << i;
        for_set_bits(dry, [&](int i) { reach(index + steps_[i], throat); });
        if (++taken % (1 << 20) == 0) monitor.stop_if_asked();
      }
    }
  }

  /// Whether it is a pore that has not been reached.
  bool is_dry(std::uint64_t index) const { return (dry_[index / 16] >> (index % 16) & 1) != 0; }

 private:
  void reach(std::uint64_t index, RadiusLevel throat) {
    dry_[index / 16] ^= 1 << (index % 16);
    const RadiusLevel level = std::min(throat, level_of(distances_[index]));
    if (level >= fronts_.size()) fronts_.resize(level + 1);
    fronts_[level].push_back(index);
  }

  const DistanceMap& distances_;
  std::vector<std::int64_t> steps_;
  std::vector<std::uint16_t> dry_;                 // A bit for each index.
  std::vector<std::vector<std::int64_t>> fronts_;  // By the level of the throat.
};

std::optional<double> critical_radius(const PackedMask& pores, const DistanceMap& distances,
                                      Axis axis, const Monitor& monitor) {
  Flood flood(pores, distances);
  flood.open(axis, 0);
  std::optional<double> radius;
  flood.run(monitor, [&](std::int64_t index, RadiusLevel throat) {
    if (distances.coordinate(index, axis) < along(distances.shape(), axis) - 1) return true;
    radius = radius_of(throat) * distances.unit();
    return false;
  });
  return radius;
}

/// Gives each ball the level of the throat on the way to its centre. A ball that was dropped for a
/// neighbour's has no wider throat than that one, so it is not missed.
void level_by_throats(const PackedMask& pores, DistanceMap distances, InscribedBalls& balls,
                      const Monitor& monitor) {
  Flood flood(pores, distances);
  for (const Axis axis : axes_of(distances.kind())) {
    flood.open(axis, 0);
    flood.open(axis, along(distances.shape(), axis) - 1);
  }
  flood.run(monitor, [&](std::int64_t index, RadiusLevel throat) {
    distances[index] = square_of(throat);
    return true;
  });
  for (auto& [corner, in_tile, largest_square] : balls.tiles()) {
    for (Ball& ball : in_tile) {
      const std::int64_t index =
          distances.index(corner.z + ball.z, corner.y + ball.y, corner.x + ball.x);
      ball.level = flood.is_dry(index) ? 0 : level_of(distances[index]);
    }
  }
}

}  // namespace

Intrusion invade(const PackedMask& pores, DistanceMap distances, InscribedBalls balls,
                 const Mercury& mercury, const Monitor& monitor) {
  Intrusion result{.mercury = mercury};
  const std::span<const Axis> axes = axes_of(distances.kind());
  const auto floods = static_cast<double>(axes.size() + 1);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    monitor.report({"Finding throats", i / floods});
    result.critical_radius[axes[i]] = critical_radius(pores, distances, axes[i], monitor);
  }
  monitor.report({"Finding throats", 1 - 1 / floods});
  level_by_throats(pores, std::move(distances), balls, monitor);
  result.throats = ball_cover(pores, balls, "Intruding mercury", monitor);
  return result;
}

}  // namespace lithify
