// The points that every partition keeps together form a cell. One pass over all pairs gives each
// point's summed distance to each cell, and every group of every partition is a union of cells.

#include "lithify/cluster/silhouette.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "lithify/cluster/strips.h"
#include "lithify/core/monitored_blocks.h"

namespace lithify {
namespace {

constexpr std::int64_t block_slots = 192;

using CellMembers = std::map<Labels, Indices>;

CellMembers find_cells(std::span<const Labels> partitions) {
  CellMembers members;
  Labels key(partitions.size());
  for (std::int64_t i = 0; i < std::ssize(partitions.front()); ++i) {
    for (std::size_t p = 0; p < key.size(); ++p) key[p] = partitions[p][i];
    members[key].push_back(i);
  }
  return members;
}

/// The points, cell after cell, each cell padded to whole strips with points of no weight.
struct Cells {
  std::vector<Labels> groups;  ///< For each cell, its group in each partition.
  std::vector<Range> slots;
  PointStrips strips{0, 1};
  std::vector<float> weights;

  Cells(const Points& points, const CellMembers& members) {
    std::int64_t end = 0;
    for (const auto& [labels, indices] : members) {
      groups.push_back(labels);
      slots.push_back({end, end + PointStrips::whole_strips(std::ssize(indices))});
      end = slots.back().end;
    }
    strips = PointStrips(end, points.dimensions);
    weights.resize(end);
    for (std::size_t cell = 0; cell < groups.size(); ++cell) {
      std::int64_t slot = slots[cell].begin;
      for (const std::int64_t i : members.at(groups[cell])) {
        strips.set(slot, points[i]);
        weights[slot++] = static_cast<float>(points.weights[i]);
      }
    }
  }

  /// A row for each query, of its summed distance to each cell.
  std::vector<double> distance_sums(std::span<const double> points, std::int64_t dimensions) const {
    const std::vector<float> queries(points.begin(), points.end());
    const std::int64_t count = std::ssize(queries) / dimensions;
    std::vector<double> sums(count * slots.size());
    std::array<float, PointStrips::batch * block_slots> squares{};
    for (std::size_t cell = 0; cell < slots.size(); ++cell) {
      for (auto begin = slots[cell].begin; begin < slots[cell].end; begin += block_slots) {
        const Range block{begin, std::min(slots[cell].end, begin + block_slots)};
        for (std::int64_t i = 0; i < count; ++i) {
          const std::int64_t row = i % PointStrips::batch;
          if (row == 0)
            strips.squared_distances(queries_from(queries, dimensions, i), block, squares);
          sums[i * slots.size() + cell] += sum_of_roots(
              std::span(squares).subspan(row * block.size(), block.size()), &weights[begin]);
        }
      }
    }
    return sums;
  }
};

double silhouette_of(std::int32_t own, const Numbers& distance_sums, const Numbers& sizes) {
  if (sizes[own] <= 1) return 0;
  const double within = distance_sums[own] / (sizes[own] - 1);
  double nearest = std::numeric_limits<double>::max();
  for (std::int32_t group = 0; group < std::ssize(sizes); ++group) {
    if (group == own || sizes[group] == 0) continue;
    nearest = std::min(nearest, distance_sums[group] / sizes[group]);
  }
  return nearest == within ? 0 : (nearest - within) / std::max(nearest, within);
}

void add_scores(const Points& points, const Subset& queries, std::span<const Labels> partitions,
                const Cells& cells, const Monitor& monitor, Silhouettes& result) {
  std::vector<Numbers> sizes;
  for (const Labels& labels : partitions) {
    Numbers& size = sizes.emplace_back(group_count(labels));
    for (std::int64_t i = 0; i < points.size(); ++i) size[labels[i]] += points.weights[i];
  }

  constexpr std::int64_t chunk_size = 64;
  const std::int64_t count = queries.points.size();
  std::vector<Numbers> totals(divide_up(count, chunk_size), Numbers(partitions.size()));
  monitored_blocks(count, chunk_size, monitor, "Scoring the cuts", [&](Range chunk) {
    const Numbers sums = cells.distance_sums(
        std::span(queries.points[chunk.begin].data(), chunk.size() * points.dimensions),
        points.dimensions);
    Numbers by_group;
    for (std::int64_t i = chunk.begin; i < chunk.end; ++i) {
      for (std::size_t p = 0; p < partitions.size(); ++p) {
        by_group.assign(sizes[p].size(), 0);
        for (std::size_t cell = 0; cell < cells.groups.size(); ++cell) {
          by_group[cells.groups[cell][p]] += sums[(i - chunk.begin) * cells.groups.size() + cell];
        }
        totals[chunk.begin / chunk_size][p] +=
            queries.points.weights[i] *
            silhouette_of(partitions[p][queries.source[i]], by_group, sizes[p]);
      }
    }
  });

  for (std::size_t p = 0; p < partitions.size(); ++p) {
    double total = 0;
    for (const Numbers& chunk : totals) total += chunk[p];
    const bool several = std::ranges::count_if(sizes[p], [](double n) { return n > 0; }) > 1;
    result.scores.push_back(several ? std::optional(total / queries.points.total_weight())
                                    : std::nullopt);
  }
}

}  // namespace

Silhouettes silhouettes(const Points& points, std::span<const Labels> partitions,
                        const SilhouetteOptions& options, const Monitor& monitor) {
  Silhouettes result;
  if (points.size() > options.exact_limit) result.sampled_rows = options.sample_rows;
  const Subset queries = draw_rows(points, result.sampled_rows.value_or(points.total_weight()),
                                   RandomKey(options.seed));
  for (std::size_t batch = partitions.size(); !partitions.empty();) {
    batch = std::min(batch, partitions.size());
    const CellMembers members = find_cells(partitions.first(batch));
    // Unrelated partitions cut each other into so many cells that separate passes cost less.
    if (batch > 1 && std::ssize(members) * PointStrips::width > 2 * points.size()) {
      batch /= 2;
      continue;
    }
    add_scores(points, queries, partitions.first(batch), Cells(points, members), monitor, result);
    partitions = partitions.subspan(batch);
  }
  return result;
}

}  // namespace lithify
