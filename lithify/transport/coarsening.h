#pragma once

#include <vector>

#include "lithify/transport/pore_grid.h"

namespace lithify {

/// An operator on a PoreGrid, for each lane on its own:
///   (L v)[i] = leak[i] v[i] + sum over neighbours j of weight scale[i] scale[j] (v[i] - v[j]).
/// Where the scale is 0 the value is fixed at 0, and the leak must be 0 too.
template <class Value>
struct Laplacian {
  Field<Value> scale;
  Field<Value> leak;
};

/// The same operator for values that are constant over each of some groups of nodes.
template <class Value>
struct CoarseLaplacian {
  Position halvings;     ///< 1 along axes where a block is two of the finer sites, else 0.
  Lattice lattice;       ///< A site for each block.
  Field<Node> groups{};  ///< For each node of the finer level, its node here.
  std::vector<std::int64_t> link_starts{};  ///< For each node, and the end.
  Field<Node> targets{};
  Field<Value> weights{};
  Field<Value> leak{};
  Field<Value> diagonal{};

  Range finer_slices(Range slices) const {
    return {slices.begin << halvings.z, slices.end << halvings.z};
  }
};

/// Ever coarser versions, down to one without links. Only nodes that are connected within their
/// block are grouped, so no level joins what the grains keep apart.
template <class Value>
std::vector<CoarseLaplacian<Value>> coarsen(const PoreGrid& grid, const Laplacian<Value>& fine);

}  // namespace lithify
