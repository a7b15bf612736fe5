// Ward's linkage (1963) by nearest-neighbour chains (Murtagh, 1983), without a search for each
// step.
//
// The linkage is reducible: a merged cluster is no nearer to a third than the nearer of its parts
// was. So a cluster can keep a short list of its nearest neighbours with a bound below which no
// other lies, and the bound stays true however the others merge. While a listed neighbour, followed
// to the cluster that it is now part of, costs no more than the bound, it is the nearest.
//
// Two phases alternate. Clusters whose lists have run out search a WardIndex, in parallel and in
// single precision. Then chains merge all that the lists can vouch for, in double precision.

#include "lithify/cluster/ward.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "lithify/cluster/pca.h"
#include "lithify/cluster/ward_index.h"
#include "lithify/core/disjoint_sets.h"
#include "lithify/core/error.h"
#include "lithify/core/monitored_blocks.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

constexpr std::int64_t list_length = 12;

struct Candidate {
  double cost = 0;  ///< The square of the height of the merge.
  std::int32_t cluster = 0;
  std::int32_t version = 0;  ///< Of that cluster when the cost was computed.
};

struct Shortlist {
  double bound = 0;
  std::int64_t size = 0;
  std::array<Candidate, list_length> candidates{};  ///< Cheapest first, and none above the bound.

  /// No merge of this cluster costs less.
  double least_cost() const { return size > 0 ? candidates[0].cost : bound; }
};

class Agglomeration {
 public:
  explicit Agglomeration(Points points)
      : clusters_(std::move(points)),
        lists_(clusters_.size()),
        versions_(clusters_.size()),
        heights_(clusters_.size()),
        sets_(clusters_.size()),
        live_(clusters_.size()),
        index_(index_all()) {}

  std::vector<Merge> run(const Monitor& monitor) {
    while (live_.size() > 1) {
      search_exhausted(monitor);
      follow_chains();
      std::erase_if(live_, [&](std::int32_t cluster) { return versions_[cluster] == absorbed; });
      if (4 * live_.size() < 3 * index_.members().size()) {
        index_ = WardIndex(clusters_, live_);
        live_ = index_.members();
      }
    }
    return std::move(links_);
  }

 private:
  static constexpr std::int32_t absorbed = -1;

  WardIndex index_all() {
    std::iota(live_.begin(), live_.end(), 0);
    WardIndex index(clusters_, live_);
    live_ = index.members();
    return index;
  }

  Candidate candidate(std::int32_t from, std::int32_t to) const {
    const double m = clusters_.weights[from];
    const double n = clusters_.weights[to];
    return {squared_distance(clusters_[from], clusters_[to]) * (2 * m * n / (m + n)), to,
            versions_[to]};
  }

  void set_list(std::int32_t cluster, std::span<Candidate> candidates, double bound) {
    std::ranges::sort(candidates, {}, &Candidate::cost);
    if (candidates.size() > list_length) bound = std::min(bound, candidates[list_length].cost);
    Shortlist& list = lists_[cluster];
    list.bound = bound;
    for (list.size = 0; list.size < std::min(list_length, std::ssize(candidates)) &&
                        candidates[list.size].cost <= bound;
         ++list.size) {
      list.candidates[list.size] = candidates[list.size];
    }
  }

  void search(std::span<const std::int32_t> queries) {
    std::vector<std::int32_t> pending(queries.begin(), queries.end());
    std::vector<Candidate> candidates;
    // When single precision cannot tell the neighbours apart, ask for more of them.
    for (std::int64_t count = list_length; !pending.empty(); count *= 8) {
      const auto results = index_.search(pending, std::min(count, std::ssize(live_)));
      for (std::size_t i = 0; i < pending.size(); ++i) {
        candidates.clear();
        for (const std::int32_t other : results[i].clusters) {
          candidates.push_back(candidate(pending[i], other));
        }
        if (candidates.empty()) throw InputError("Ward's linkage met values that are too large");
        set_list(pending[i], candidates, results[i].bound);
      }
      std::erase_if(pending, [&](std::int32_t cluster) { return lists_[cluster].size > 0; });
    }
  }

  void search_exhausted(const Monitor& monitor) {
    std::vector<std::int32_t> queries;
    for (const std::int32_t cluster : live_) {
      if (refresh(cluster).size == 0) queries.push_back(cluster);
    }
    // The first search of every point is about half of the work.
    const double merged = static_cast<double>(links_.size()) / static_cast<double>(lists_.size());
    const Monitor overall{.on_progress = [&](const Progress& progress) {
      monitor.report({progress.stage, (links_.empty() ? progress.fraction : 1 + merged) / 2});
    }};
    const std::int64_t packet =
        std::clamp<std::int64_t>(std::ssize(queries) / 64 * PointStrips::batch, 8, 128);
    monitored_blocks(std::ssize(queries), packet, overall, "Clustering", [&](Range chunk) {
      search(std::span(queries).subspan(chunk.begin, chunk.size()));
    });
  }

  /// Appends the present form of each listed neighbour, unless it is there already.
  void gather(const Shortlist& list, std::int32_t owner, bool owner_moved) {
    for (const Candidate& old : std::span(list.candidates).first(list.size)) {
      const auto now = static_cast<std::int32_t>(sets_.root(old.cluster));
      if (now == owner || std::ranges::count(gathered_, now, &Candidate::cluster) > 0) continue;
      const bool unchanged = !owner_moved && versions_[old.cluster] == old.version;
      gathered_.push_back(unchanged ? old : candidate(owner, now));
    }
  }

  /// Brings the head of a list up to date. Those behind it can only have become dearer than it.
  const Shortlist& refresh(std::int32_t cluster) {
    const Shortlist& list = lists_[cluster];
    if (list.size > 0 && versions_[list.candidates[0].cluster] != list.candidates[0].version) {
      gathered_.clear();
      gather(list, cluster, false);
      set_list(cluster, gathered_, list.bound);
    }
    return list;
  }

  void merge(std::int32_t kept, std::int32_t other, double cost) {
    if (clusters_.weights[kept] < clusters_.weights[other]) std::swap(kept, other);
    const double m = clusters_.weights[kept];
    const double n = clusters_.weights[other];
    const std::span<double> centre = clusters_[kept];
    const double share = n / (m + n);
    for (std::size_t j = 0; j < centre.size(); ++j) {
      centre[j] += (clusters_[other][j] - centre[j]) * share;
    }
    clusters_.weights[kept] = m + n;
    ++versions_[kept];
    versions_[other] = absorbed;
    sets_.absorb(kept, other);
    index_.merge(kept, other);
    // Rounding must not put a merge below one that it contains.
    heights_[kept] = std::max({std::sqrt(cost), heights_[kept], heights_[other]});
    links_.push_back({kept, other, heights_[kept]});

    // Lance and Williams's update bounds the cost to any cluster on neither list. It is least for
    // a cluster of weight 1.
    const double bound =
        ((m + 1) * lists_[kept].bound + (n + 1) * lists_[other].bound - cost) / (m + n + 1);
    gathered_.clear();
    gather(lists_[kept], kept, true);
    gather(lists_[other], kept, true);
    set_list(kept, gathered_, bound);
  }

  /// Each link of a chain is the nearest neighbour of the one before, at a falling cost.
  void follow_chains() {
    std::vector<bool> blocked(lists_.size());
    std::vector<Candidate> chain;
    const auto is_stale = [&](const Candidate& link) {
      return versions_[link.cluster] != link.version;
    };
    for (const std::int32_t start : live_) {
      while (!chain.empty() || (versions_[start] != absorbed && !blocked[start])) {
        if (chain.empty()) chain.push_back({0, start, versions_[start]});
        const Candidate last = chain.back();
        const bool linked = chain.size() > 1;
        if (is_stale(last) || (linked && is_stale(chain.end()[-2]))) {
          chain.clear();  // Only rounding can lead a chain back through one of its own links.
          continue;
        }
        const Shortlist& list = refresh(last.cluster);
        if (linked && last.cost <= list.least_cost()) {
          merge(chain.end()[-2].cluster, last.cluster, last.cost);
          chain.resize(chain.size() - 2);
        } else if (list.size == 0 || blocked[list.candidates[0].cluster]) {
          for (const Candidate& link : chain) blocked[link.cluster] = true;
          chain.clear();
        } else {
          chain.push_back(list.candidates[0]);
        }
      }
    }
  }

  Points clusters_;  ///< A merged cluster takes the place of one of its parts.
  std::vector<Shortlist> lists_;
  std::vector<std::int32_t> versions_;
  std::vector<double> heights_;
  DisjointSets sets_;
  std::vector<std::int32_t> live_;  ///< In the order of the index.
  WardIndex index_;
  std::vector<Candidate> gathered_;
  std::vector<Merge> links_;
};

}  // namespace

Tree ward_linkage(const Points& points, const Monitor& monitor) {
  if (points.size() == 0) throw InputError("Ward's linkage needs at least one point");
  // A rotation changes no distance, and lines the index's boxes up with the data.
  const bool worth_rotating = points.size() > 16 * points.dimensions;
  Agglomeration agglomeration(worth_rotating ? project(points, fit_pca(points), points.dimensions)
                                             : points);
  return tree_from_links(agglomeration.run(monitor));
}

}  // namespace lithify
