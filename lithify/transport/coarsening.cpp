// Aggregation by blocks. Groups in one block have no link between them, so the chessboard colouring
// holds on every level. Each slice of a level is made by one task from its slices of the finer one.

#include "lithify/transport/coarsening.h"

#include <limits>
#include <utility>

#include "lithify/core/disjoint_sets.h"

namespace lithify {
namespace {

template <class Value>
struct FineLinks {
  const PoreGrid* grid;
  const Laplacian<Value>* laplacian;

  const Lattice& lattice() const { return grid->lattice; }
  Value leak(Node node) const { return laplacian->leak[node]; }

  template <class Visit>
  void for_links(Node node, Visit visit) const {
    const auto& [lower, upper] = grid->neighbours[node];
    const Field<Value>& scale = laplacian->scale;
    for (const Axis axis : all_axes) {
      for (const Node other : {lower[axis], upper[axis]}) {
        if (other != no_node) visit(other, grid->weight[axis] * scale[node] * scale[other]);
      }
    }
  }
};

template <class Value>
struct CoarseLinks {
  const CoarseLaplacian<Value>* level;

  const Lattice& lattice() const { return level->lattice; }
  Value leak(Node node) const { return level->leak[node]; }

  template <class Visit>
  void for_links(Node node, Visit visit) const {
    for (auto i = level->link_starts[node]; i < level->link_starts[node + 1]; ++i) {
      visit(level->targets[i], level->weights[i]);
    }
  }
};

/// Sweeps smooth the error only along the shortest edges, so only those can be doubled.
Position choose_halvings(const Shape& shape, Spacing& edges) {
  double shortest = std::numeric_limits<double>::infinity();
  for (const Axis axis : all_axes) {
    if (along(shape, axis) > 1) shortest = std::min(shortest, along(edges, axis));
  }
  Position halvings;
  for (const Axis axis : all_axes) {
    halvings[axis] = along(edges, axis) < 1.6 * shortest ? 1 : 0;
    along(edges, axis) *= 1 + halvings[axis];
  }
  return halvings;
}

template <class Visit>
void for_members(const Lattice& fine, Range slices, Visit visit) {
  for (const Colour colour : {Colour::red, Colour::black}) {
    const Range nodes = fine.nodes(colour, slices);
    for (Node node = nodes.begin; node < nodes.end; ++node) visit(node);
  }
}

template <class Links, class Value>
Field<Node> group_nodes(const Links& links, CoarseLaplacian<Value>& level) {
  const Lattice& fine = links.lattice();
  Lattice& coarse = level.lattice;
  const auto block_of = [&fine, by = level.halvings](Node node) -> Position {
    const Position& at = fine.positions[node];
    return {at.z >> by.z, at.y >> by.y, at.x >> by.x};
  };
  const auto coarse_row = [&](Node node) {
    const Position at = block_of(node);
    return coarse.row_index(colour_at(at), at.z, at.y);
  };
  DisjointSets sets(fine.size());
  parallel_for(coarse.shape.z, [&](std::int64_t z) {
    const Range black = fine.nodes(Colour::black, level.finer_slices({z, z + 1}));
    for (Node node = black.begin; node < black.end; ++node) {
      const Colour block_colour = colour_at(block_of(node));
      links.for_links(node, [&](Node other, auto) {
        if (colour_at(block_of(other)) == block_colour) sets.join(node, other);
      });
    }
    for_members(fine, level.finer_slices({z, z + 1}), [&](Node node) {
      if (sets.root(node) == node) ++coarse.row_starts[coarse_row(node)];
    });
  });
  coarse.number_rows();
  std::vector<Node> next = coarse.row_starts;
  const Field<Node> groups(fine.size());
  parallel_for(coarse.shape.z, [&](std::int64_t z) {
    for_members(fine, level.finer_slices({z, z + 1}), [&](Node node) {
      const Node root = sets.root(node);
      groups[node] = root == node ? next[coarse_row(node)]++ : groups[root];
      coarse.positions[groups[node]] = block_of(node);
    });
  });
  return groups;
}

/// The links of one slice and colour, as they are summed.
template <class Value>
class LinkSums {
 public:
  LinkSums() = default;
  explicit LinkSums(Range nodes) : nodes_(nodes), firsts_(nodes.size(), none) {
    links_.reserve(6 * nodes.size());
  }

  void add(Node node, Node target, Value weight) {
    Node& first = firsts_[node - nodes_.begin];
    for (Node i = first; i != none; i = links_[i].next) {
      if (links_[i].target != target) continue;
      links_[i].weight += weight;
      return;
    }
    links_.push_back({weight, target, std::exchange(first, std::ssize(links_))});
  }

  std::int64_t size() const { return std::ssize(links_); }

  void write(std::int64_t start, CoarseLaplacian<Value>& level) const {
    for (Node node = nodes_.begin; node < nodes_.end; ++node) {
      level.link_starts[node] = start;
      level.diagonal[node] = level.leak[node];
      for (Node i = firsts_[node - nodes_.begin]; i != none; i = links_[i].next, ++start) {
        level.targets[start] = links_[i].target;
        level.weights[start] = links_[i].weight;
        level.diagonal[node] += links_[i].weight;
      }
    }
  }

 private:
  static constexpr Node none = -1;
  struct Link {
    Value weight;
    Node target;
    Node next;
  };
  Range nodes_;
  std::vector<Node> firsts_;
  std::vector<Link> links_;
};

template <class Value, class Links>
CoarseLaplacian<Value> coarsen_once(const Links& links, Spacing& edges) {
  Shape shape = links.lattice().shape;
  const Position halvings = choose_halvings(shape, edges);
  for (const Axis axis : all_axes)
    along(shape, axis) = divide_up(along(shape, axis), 1 + halvings[axis]);
  CoarseLaplacian<Value> level{halvings, Lattice(shape)};
  const Lattice& lattice = level.lattice;
  level.groups = group_nodes(links, level);
  level.leak = make_field(lattice.size(), [](auto) { return Value{}; });

  const std::int64_t slices = lattice.shape.z;
  const std::int64_t first_black = lattice.nodes(Colour::black).begin;
  std::vector<LinkSums<Value>> sums(2 * slices);
  parallel_for(slices, [&](std::int64_t z) {
    sums[z] = LinkSums<Value>(lattice.nodes(Colour::red, {z, z + 1}));
    sums[slices + z] = LinkSums<Value>(lattice.nodes(Colour::black, {z, z + 1}));
    for_members(links.lattice(), level.finer_slices({z, z + 1}), [&](Node node) {
      const Node group = level.groups[node];
      LinkSums<Value>& own = sums[group < first_black ? z : slices + z];
      level.leak[group] += links.leak(node);
      links.for_links(node, [&](Node other, Value weight) {
        if (level.groups[other] != group) own.add(group, level.groups[other], weight);
      });
    });
  });

  std::vector<std::int64_t> starts{0};
  for (const auto& part : sums) starts.push_back(starts.back() + part.size());
  level.link_starts.resize(lattice.size() + 1, starts.back());
  level.targets = Field<Node>(starts.back());
  level.weights = Field<Value>(starts.back());
  level.diagonal = Field<Value>(lattice.size());
  parallel_for(std::ssize(sums), [&](std::int64_t i) { sums[i].write(starts[i], level); });
  return level;
}

}  // namespace

template <class Value>
std::vector<CoarseLaplacian<Value>> coarsen(const PoreGrid& grid, const Laplacian<Value>& fine) {
  std::vector<CoarseLaplacian<Value>> levels;
  Spacing edges{1 / grid.inverse_edge.z, 1 / grid.inverse_edge.y, 1 / grid.inverse_edge.x};
  levels.push_back(coarsen_once<Value>(FineLinks<Value>{&grid, &fine}, edges));
  while (levels.back().targets.size() > 0) {
    levels.push_back(coarsen_once<Value>(CoarseLinks<Value>{&levels.back()}, edges));
  }
  return levels;
}

template std::vector<CoarseLaplacian<float>> coarsen(const PoreGrid&, const Laplacian<float>&);
template std::vector<CoarseLaplacian<Float4>> coarsen(const PoreGrid&, const Laplacian<Float4>&);

}  // namespace lithify
