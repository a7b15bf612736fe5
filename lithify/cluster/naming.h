#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/cluster/members.h"
#include "lithify/cluster/points.h"
#include "lithify/cluster/scaling.h"

namespace lithify {

/// Names the nodes of a tree from their median pore: "large, elongated" where the attributes are
/// Lithify's own, and "large, low Circ." for another tool's. No name is given twice. Where the
/// plain one is taken, a word says how the node differs from the one that has it.
class Namer {
 public:
  /// `raw` holds the attributes before scaling. All arguments must outlive the Namer.
  Namer(const Points& raw, const Scaling& scaling, const Members& members, std::int64_t root);

  std::string name(std::int64_t node);

  /// For a node whose parts have been named: "large, elongated group".
  std::string name_group(std::int64_t node);

 private:
  bool take(const std::string& name, std::int64_t node) {
    return taken_.emplace(name, node).second;
  }
  std::string take_numbered(const std::string& stem, std::int64_t node);
  Numbers sampled_values(std::int64_t node, std::int64_t column) const;
  double median(std::int64_t node, std::int64_t column) const;

  /// The share of the pores of `among` that lie below the median of `node`, less one half.
  double standing(std::int64_t node, std::int64_t among, std::int64_t column) const;

  std::optional<std::int64_t> column_named(std::string_view name) const;
  std::string description(std::int64_t node) const;
  Texts shape_words(std::int64_t node) const;
  Texts extreme_attributes(std::int64_t node) const;
  Texts comparisons(std::int64_t node, std::int64_t other) const;

  const Points* raw_;
  const Scaling* scaling_;
  const Members* members_;
  std::int64_t root_;
  std::optional<std::int64_t> area_;
  std::map<std::string, std::int64_t> taken_;
};

}  // namespace lithify
