#pragma once

#include <cstdint>
#include <vector>

#include "lithify/cluster/points.h"

namespace lithify {

/// Two clusters joined at a height. In a Tree they are nodes; in a list of links, each is named by
/// any one of its points.
struct Merge {
  std::int64_t left = 0;
  std::int64_t right = 0;
  double height = 0;
};

/// Nodes of a Tree, none of them inside another.
using Cut = Indices;

/// A dendrogram, numbered as in SciPy: nodes below `leaves()` are the points, and merge i makes
/// node `leaves() + i`. Heights never fall.
struct Tree {
  std::vector<Merge> merges{};

  std::int64_t leaves() const { return std::ssize(merges) + 1; }
  std::int64_t nodes() const { return 2 * leaves() - 1; }
  std::int64_t root() const { return nodes() - 1; }
  bool is_leaf(std::int64_t node) const { return node < leaves(); }
  const Merge& operator[](std::int64_t node) const { return merges[node - leaves()]; }
};

/// The tree of links that join all points. Links of equal height keep their order.
Tree tree_from_links(std::vector<Merge> links);

/// Undoes the highest merges inside `nodes` until there are `count` clusters, or only leaves.
Cut split_nodes(const Tree& tree, const Cut& nodes, std::int64_t count);

/// The single cut into `count` clusters.
Cut cut_tree(const Tree& tree, std::int64_t count);

/// For every node, the position in `cut` of the node that it is or lies under; otherwise -1.
Labels label_nodes(const Tree& tree, const Cut& cut);

/// The same for the leaves alone.
Labels label_leaves(const Tree& tree, const Cut& cut);

/// How many clusters a single cut needs to make every split that `cut`, a whole partition, makes.
std::int64_t single_cut_size(const Tree& tree, const Cut& cut);

/// All nodes, each before its descendants and left before right.
Indices preorder(const Tree& tree);

/// Extends a value for each leaf to a sum for every node.
std::vector<double> sum_upwards(const Tree& tree, std::vector<double> values);

/// The part of a tree above a whole partition, whose nodes become the leaves in their order.
struct TreeTop {
  Tree tree;
  Indices node_of;  ///< For each node of the whole tree, its number here or -1.
};

TreeTop top_of(const Tree& tree, const Cut& frontier);

}  // namespace lithify
