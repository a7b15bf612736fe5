#include "lithify/measure/structure.h"

#include <algorithm>

#include "lithify/core/parallel.h"
#include "lithify/core/text.h"
#include "lithify/core/words.h"
#include "lithify/measure/ball_cover.h"
#include "lithify/measure/invasion.h"
#include "lithify/measure/sample_axes.h"

namespace lithify {

StructureParts parse_structure_parts(std::string_view text) {
  // In the order of the members.
  constexpr std::string_view names = "connectivity correlation chords sizes intrusion windows";
  const auto asked = split(text, ',');
  for (const std::string_view word : asked) {
    if (is_one_of(word, names)) continue;
    throw InputError("'{}' is no part of the structure. Give some of: {}", word,
                     comma_list(split(names, ' ')));
  }
  const auto has = [&](int part) { return std::ranges::count(asked, split(names, ' ')[part]) > 0; };
  return {has(0), has(1), has(2), has(3), has(4), has(5)};
}

void check(const StructureOptions& options) {
  check_max_lag(options.max_lag);
  check(options.mercury);
}

double structure_memory(const Shape& shape, StackKind kind, double pore_voxels,
                        const StructureOptions& options) {
  const StructureParts& parts = options.parts;
  const double rows = static_cast<double>(shape.z) * shape.y;
  const double voxels = rows * shape.x;
  double clusters = 0;
  if (parts.connectivity) {
    // At worst, as in noise, every run is one voxel long and a cluster of its own.
    const double runs = std::min(pore_voxels, voxels - pore_voxels + rows);
    clusters = 8 * rows + runs * (sizeof(PoreClusters::Run) + 8 + sizeof(PoreCluster));
  }
  double balls = 0;
  if (parts.local_thickness || parts.intrusion) {
    balls = DistanceMap::memory(shape, kind) + InscribedBalls::memory(shape, kind, pore_voxels);
  }
  // A flood marks each voxel with a bit, and at worst has all the pores on its front.
  if (parts.intrusion) balls += DistanceMap::memory(shape, kind) / 32 + 8 * pore_voxels;
  // Tables by lag or by length, in each thread, and those of a fixed size.
  const auto longest = static_cast<double>(std::max({shape.z, shape.y, shape.x}));
  const double lags =
      parts.radial_correlation ? 64 * std::min<double>(options.max_lag, longest) : 0;
  const double tables = (thread_count() + 8) * (8 * lags + 24 * longest) + 16e6;
  return std::max(clusters, balls) + tables;
}

Structure measure_structure(const PackedMask& pores, StackKind kind, const Spacing& spacing,
                            const StructureOptions& options, const Monitor& monitor) {
  check(options);
  const StructureParts& parts = options.parts;
  Structure result{.kind = kind};
  if (parts.connectivity) {
    monitor.report({"Finding clusters"});
    result.connectivity = connectivity(PoreClusters(pores, kind));
  }
  if (parts.chords) {
    monitor.report({"Measuring chords"});
    result.chords = chords(pores, kind, spacing, options.max_lag);
  }
  if (parts.windows) {
    monitor.report({"Measuring windows"});
    result.windows = porosity_windows(pores, kind, spacing);
  }
  if (parts.radial_correlation) {
    result.radial_correlation = radial_correlation(pores, kind, spacing, options.max_lag, monitor);
  }
  if (parts.local_thickness || parts.intrusion) {
    DistanceMap distances(pores, kind, spacing, monitor);
    InscribedBalls balls(pores, distances, monitor);
    if (parts.local_thickness) {
      result.local_thickness = ball_cover(pores, balls, "Measuring pore sizes", monitor);
    }
    if (parts.intrusion) {
      result.intrusion =
          invade(pores, std::move(distances), std::move(balls), options.mercury, monitor);
    }
  }
  return result;
}

}  // namespace lithify
