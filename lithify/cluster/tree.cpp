#include "lithify/cluster/tree.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lithify/core/disjoint_sets.h"

namespace lithify {

Tree tree_from_links(std::vector<Merge> links) {
  std::ranges::stable_sort(links, {}, &Merge::height);
  Tree tree{std::move(links)};
  DisjointSets sets(tree.nodes());
  std::int64_t node = tree.leaves();
  for (Merge& merge : tree.merges) {
    std::tie(merge.left, merge.right) =
        std::minmax({sets.root(merge.left), sets.root(merge.right)});
    sets.absorb(node, merge.left);
    sets.absorb(node++, merge.right);
  }
  return tree;
}

Cut split_nodes(const Tree& tree, const Cut& nodes, std::int64_t count) {
  Cut heap = nodes;
  std::ranges::make_heap(heap);
  while (std::ssize(heap) < count && !tree.is_leaf(heap.front())) {
    const Merge& merge = tree[heap.front()];
    std::ranges::pop_heap(heap);
    heap.back() = merge.left;
    std::ranges::push_heap(heap);
    heap.push_back(merge.right);
    std::ranges::push_heap(heap);
  }
  std::ranges::sort(heap);
  return heap;
}

Cut cut_tree(const Tree& tree, std::int64_t count) {
  return split_nodes(tree, {tree.root()}, count);
}

Labels label_nodes(const Tree& tree, const Cut& cut) {
  Labels labels(tree.nodes(), -1);
  for (std::int32_t i = 0; i < std::ssize(cut); ++i) labels[cut[i]] = i;
  for (std::int64_t node = tree.root(); !tree.is_leaf(node); --node) {
    if (labels[node] >= 0) labels[tree[node].left] = labels[tree[node].right] = labels[node];
  }
  return labels;
}

Labels label_leaves(const Tree& tree, const Cut& cut) {
  Labels labels = label_nodes(tree, cut);
  labels.resize(tree.leaves());
  return labels;
}

std::int64_t single_cut_size(const Tree& tree, const Cut& cut) {
  const Labels labels = label_nodes(tree, cut);
  return 1 + (labels.end() - std::ranges::find(labels, -1));
}

Indices preorder(const Tree& tree) {
  Indices order;
  Indices pending{tree.root()};
  while (!pending.empty()) {
    const std::int64_t node = pending.back();
    pending.pop_back();
    order.push_back(node);
    if (!tree.is_leaf(node)) pending.insert(pending.end(), {tree[node].right, tree[node].left});
  }
  return order;
}

std::vector<double> sum_upwards(const Tree& tree, std::vector<double> values) {
  for (const Merge& merge : tree.merges) values.push_back(values[merge.left] + values[merge.right]);
  return values;
}

TreeTop top_of(const Tree& tree, const Cut& frontier) {
  TreeTop top{{}, Indices(tree.nodes(), -1)};
  std::int64_t next = 0;
  for (const std::int64_t node : frontier) top.node_of[node] = next++;
  for (std::int64_t node = tree.leaves(); node < tree.nodes(); ++node) {
    const auto& [left, right, height] = tree[node];
    if (top.node_of[left] < 0) continue;
    top.tree.merges.push_back({top.node_of[left], top.node_of[right], height});
    top.node_of[node] = next++;
  }
  return top;
}

}  // namespace lithify
