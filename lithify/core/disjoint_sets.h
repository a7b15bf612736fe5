#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lithify {

/// Union-find over the items 0 to count - 1, with path halving.
class DisjointSets {
 public:
  explicit DisjointSets(std::int64_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::int64_t root(std::int64_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  /// Joins two sets, given by their roots. `kept` stays the root.
  void absorb(std::int64_t kept, std::int64_t absorbed) { parents_[absorbed] = kept; }

  /// Joins the sets of two items. Where only this is used, a set's root is its lowest item.
  void join(std::int64_t a, std::int64_t b) {
    const auto [lower, higher] = std::minmax({root(a), root(b)});
    absorb(lower, higher);
  }

 private:
  std::vector<std::int64_t> parents_;
};

}  // namespace lithify
