// A k-d tree with large leaves. A packet of nearby queries goes down it together, each dropping out
// where a node's box is too far to matter, and those that reach a leaf scan it four at a time. On
// data without structure that is a blocked all-pairs scan; on pores it skips most leaves.

#include "lithify/cluster/ward_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace lithify {
namespace {

constexpr std::int64_t leaf_slots = 192;
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float empty_slot = std::numeric_limits<float>::quiet_NaN();

}  // namespace

WardIndex::WardIndex(const Points& clusters, std::vector<std::int32_t> members)
    : clusters_(&clusters),
      padded_(divide_up(clusters.dimensions, 16) * 16),
      members_(std::move(members)),
      slot_of_(clusters.size()),
      strips_(std::ssize(members_), clusters.dimensions),
      scales_(strips_.slots(), empty_slot) {
  build();
  for (auto node = std::ssize(nodes_) - 1; node >= 0; --node) {
    Node& self = nodes_[node];
    const std::span<float> bounds = box(node);
    if (self.right != 0) {
      self.largest_scale =
          std::max(nodes_[node + 1].largest_scale, nodes_[self.right].largest_scale);
      for (std::size_t j = 0; j < padded_; ++j) {
        bounds[j] = std::min(box(node + 1)[j], box(self.right)[j]);
        bounds[padded_ + j] = std::max(box(node + 1)[padded_ + j], box(self.right)[padded_ + j]);
      }
      continue;
    }
    std::ranges::fill(bounds.first(clusters.dimensions), infinity);
    std::ranges::fill(bounds.subspan(padded_, clusters.dimensions), -infinity);
    for (auto slot = self.slots.begin; slot < self.slots.end; ++slot) {
      slot_of_[members_[slot]] = static_cast<std::int32_t>(slot);
      place(members_[slot]);
      cover(node, clusters[members_[slot]]);
      self.largest_scale = std::max(self.largest_scale, scales_[slot]);
    }
  }
}

void WardIndex::build() {
  std::vector<std::pair<Range, std::int64_t>> pending{{{0, std::ssize(members_)}, -1}};
  while (!pending.empty()) {
    const auto [slots, parent_on_left] = pending.back();
    pending.pop_back();
    const std::int64_t node = std::ssize(nodes_);
    if (parent_on_left >= 0) nodes_[parent_on_left].right = node;
    nodes_.push_back({.slots = slots});
    if (slots.size() <= leaf_slots) continue;
    const std::int64_t middle = divide(slots);
    pending.push_back({{middle, slots.end}, node});
    pending.push_back({{slots.begin, middle}, -1});
  }
  boxes_.resize(2 * nodes_.size() * padded_);
}

/// Halves the slots across the axis along which a sample of them varies most.
std::int64_t WardIndex::divide(Range slots) {
  constexpr std::int64_t samples = 64;
  const Points& clusters = *clusters_;
  std::vector<double> spread(clusters.dimensions);
  for (std::int64_t i = 0; i < samples; ++i) {
    const std::int64_t slot = slots.begin + i * slots.size() / (2 * samples);
    const auto a = clusters[members_[slot]];
    const auto b = clusters[members_[slot + slots.size() / 2]];
    for (std::size_t j = 0; j < spread.size(); ++j) spread[j] += std::abs(a[j] - b[j]);
  }
  const auto axis = std::ranges::max_element(spread) - spread.begin();

  std::vector<std::pair<float, std::int32_t>> keyed;
  keyed.reserve(slots.size());
  for (auto slot = slots.begin; slot < slots.end; ++slot) {
    keyed.emplace_back(clusters[members_[slot]][axis], members_[slot]);
  }
  const std::int64_t half = PointStrips::whole_strips(slots.size() / 2);
  std::ranges::nth_element(keyed, keyed.begin() + half, {}, &std::pair<float, std::int32_t>::first);
  for (std::size_t i = 0; i < keyed.size(); ++i) members_[slots.begin + i] = keyed[i].second;
  return slots.begin + half;
}

void WardIndex::place(std::int32_t cluster) {
  strips_.set(slot_of_[cluster], (*clusters_)[cluster]);
  scales_[slot_of_[cluster]] = static_cast<float>(0.5 / clusters_->weights[cluster]);
}

void WardIndex::cover(std::int64_t node, std::span<const double> point) {
  const std::span<float> bounds = box(node);
  for (std::size_t j = 0; j < point.size(); ++j) {
    bounds[j] = std::min(bounds[j], static_cast<float>(point[j]));
    bounds[padded_ + j] = std::max(bounds[padded_ + j], static_cast<float>(point[j]));
  }
}

void WardIndex::merge(std::int32_t kept, std::int32_t absorbed) {
  scales_[slot_of_[absorbed]] = empty_slot;
  place(kept);
  for (std::int64_t node = 0;;) {
    cover(node, (*clusters_)[kept]);
    const std::int64_t right = nodes_[node].right;
    if (right == 0) break;
    node = slot_of_[kept] < nodes_[right].slots.begin ? node + 1 : right;
  }
}

class WardIndex::Search {
 public:
  Search(const WardIndex& index, std::span<const std::int32_t> clusters, std::int64_t count)
      : index_(&index),
        coordinates_(clusters.size() * index.padded_),
        best_(clusters.size() * count, match_of(infinity, -1)) {
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      const auto point = std::span(coordinates_).subspan(i * index.padded_, index.padded_);
      std::ranges::copy((*index.clusters_)[clusters[i]], point.begin());
      const std::int32_t slot = index.slot_of_[clusters[i]];
      queries_.push_back(
          {point, std::span(best_).subspan(i * count, count), slot, index.scales_[slot]});
    }
  }

  std::vector<Neighbours> run() {
    // Each pending node names the stretch of `active` that passed its parent.
    std::vector<Query*> active;
    active.reserve(queries_.size());
    for (Query& query : queries_) active.push_back(&query);
    std::vector<std::pair<std::int64_t, Range>> pending{{0, {0, std::ssize(active)}}};
    while (!pending.empty()) {
      const auto [node, passed] = pending.back();
      pending.pop_back();
      active.resize(passed.end);
      for (auto i = passed.begin; i < passed.end; ++i) {
        if (cost_to_box(*active[i], node) < active[i]->limit()) active.push_back(active[i]);
      }
      const Range near{passed.end, std::ssize(active)};
      if (near.size() == 0) continue;
      const Node& self = index_->nodes_[node];
      if (self.right == 0) {
        scan(self.slots, std::span(active).subspan(near.begin));
        continue;
      }
      const Query& guide = *active[(near.begin + near.end) / 2];
      const bool left_first = cost_to_box(guide, node + 1) < cost_to_box(guide, self.right);
      pending.emplace_back(left_first ? self.right : node + 1, near);
      pending.emplace_back(left_first ? node + 1 : self.right, near);
    }
    std::vector<Neighbours> results;
    results.reserve(queries_.size());
    for (const Query& query : queries_) results.push_back(result_of(query));
    return results;
  }

 private:
  /// A cost and a slot in one word, which sorts as the cost does.
  using Match = std::uint64_t;
  static Match match_of(float cost, std::int32_t slot) {
    return Match{std::bit_cast<std::uint32_t>(cost)} << 32 | static_cast<std::uint32_t>(slot);
  }

  struct Query {
    std::span<const float> point;
    std::span<Match> best;  ///< Cheapest first.
    std::int32_t slot;
    float scale;

    float limit() const {
      return std::bit_cast<float>(static_cast<std::uint32_t>(best.back() >> 32));
    }
    void offer(float cost, std::int32_t other) const {
      Match match = match_of(cost, other);
      if (match >= best.back() || other == slot) return;
      // Passing the larger along the whole list beats a search that mispredicts its end.
      for (Match& kept : best) {
        const Match smaller = std::min(kept, match);
        match ^= kept ^ smaller;
        kept = smaller;
      }
    }
  };

  float cost_to_box(const Query& query, std::int64_t node) const {
    return squared_distance_to_box(query.point, &index_->boxes_[2 * node * index_->padded_]) /
           (query.scale + index_->nodes_[node].largest_scale);
  }

  void scan(Range slots, std::span<Query* const> queries) {
    slots.end = PointStrips::whole_strips(slots.end);
    const float* scales = &index_->scales_[slots.begin];
    for (std::size_t first = 0; first < queries.size(); first += PointStrips::batch) {
      PointStrips::Queries points{};
      for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = queries[std::min(first + i, queries.size() - 1)]->point.data();
      }
      index_->strips_.squared_distances(points, slots, squares_);
      for (std::size_t i = 0; i < points.size() && first + i < queries.size(); ++i) {
        const Query& query = *queries[first + i];
        const auto row = std::span(squares_).subspan(i * slots.size(), slots.size());
        const auto count = find_below(row, scales, query.scale, query.limit(), found_.data());
        for (const std::int32_t j : std::span(found_).first(count)) {
          query.offer(row[j] / (query.scale + scales[j]), static_cast<int>(slots.begin) + j);
        }
      }
    }
  }

  Neighbours result_of(const Query& query) const {
    Neighbours result;
    result.clusters.reserve(query.best.size());
    for (const Match& match : query.best) {
      const auto slot = static_cast<std::int32_t>(match);
      if (slot >= 0) result.clusters.push_back(index_->members_[slot]);
    }
    // Rounding the coordinates moves a distance by a part of the point's norm, and rounding the
    // sum moves it by a part of itself.
    constexpr double epsilon = std::numeric_limits<float>::epsilon();
    const double squared_norm =
        std::inner_product(query.point.begin(), query.point.end(), query.point.begin(), 0.0);
    const double root =
        std::sqrt(double{query.limit()}) * (1 - epsilon * (query.point.size() + 8)) -
        2 * epsilon * std::sqrt(squared_norm / query.scale);
    result.bound = root > 0 ? root * root : 0;
    return result;
  }

  const WardIndex* index_;
  std::vector<float> coordinates_;
  std::vector<Match> best_;
  std::vector<Query> queries_;
  std::array<float, PointStrips::batch * leaf_slots> squares_{};
  std::array<std::int32_t, leaf_slots> found_{};
};

std::vector<WardIndex::Neighbours> WardIndex::search(std::span<const std::int32_t> queries,
                                                     std::int64_t count) const {
  return Search(*this, queries, count).run();
}

}  // namespace lithify
