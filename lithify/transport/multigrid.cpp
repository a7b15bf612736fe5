// Aggregation multigrid with W-cycles and over-correction, after Braess, "Towards algebraic
// multigrid for elliptic problems of second order" (1995), with red-black Gauss-Seidel sweeps.
// The finest level works on the values times their scale, which leaves one weight for each axis.

#include "lithify/transport/multigrid.h"

namespace lithify {
namespace {

/// Values that are constant over groups have about twice the energy of smooth ones, so the coarse
/// correction falls short. Any factor below 2 keeps the cycle positive.
constexpr float over_correction = 1.8F;

}  // namespace

template <class Value>
struct Multigrid<Value>::FineRows {
  const PoreGrid* grid;
  Field<Value> scales, diagonal, sources, solution;

  const Lattice& lattice() const { return grid->lattice; }
  Value scale(Node node) const { return scales[node]; }
  Value source(Node node) const { return divide_or_zero(sources[node], scales[node]); }
  Value neighbours(Node node) const { return grid->weighted_neighbours(node, solution); }
};

template <class Value>
struct Multigrid<Value>::CoarseRows {
  const CoarseLaplacian<Value>* laplacian;
  Field<Value> diagonal, sources, solution;

  const Lattice& lattice() const { return laplacian->lattice; }
  static float scale(Node /*node*/) { return 1; }
  Value source(Node node) const { return sources[node]; }
  Value neighbours(Node node) const {
    Value sum{};
    for (auto i = laplacian->link_starts[node]; i < laplacian->link_starts[node + 1]; ++i) {
      sum += laplacian->weights[i] * solution[laplacian->targets[i]];
    }
    return sum;
  }
};

template <class Value>
Multigrid<Value>::Multigrid(const PoreGrid& grid, const Laplacian<Value>& laplacian)
    : grid_(&grid), scale_(laplacian.scale) {
  diagonal_ = make_field(grid.size(), [&](Node i) {
    const Value links = grid.weighted_neighbours(i, scale_);
    return divide_or_zero(divide_or_zero(laplacian.leak[i], scale_[i]) + links, scale_[i]);
  });
  for (CoarseLaplacian<Value>& level : coarsen(grid, laplacian)) {
    const std::int64_t size = level.lattice.size();
    levels_.push_back({std::move(level), Field<Value>(size), Field<Value>(size)});
  }
}

template <class Value>
template <class Rows>
// NOLINTNEXTLINE(misc-no-recursion): once for each level
void Multigrid<Value>::cycle(const Rows& rows, std::size_t coarser, int cycles) const {
  const Lattice& lattice = rows.lattice();
  const Field<Value>& solution = rows.solution;
  const auto sweep = [&](Colour colour) {
    for_nodes(lattice.nodes(colour), [&](Node i) {
      solution[i] = divide_or_zero(rows.source(i) + rows.neighbours(i), rows.diagonal[i]);
    });
  };
  for_nodes(lattice.nodes(Colour::red),
            [&](Node i) { solution[i] = divide_or_zero(rows.source(i), rows.diagonal[i]); });
  if (coarser == levels_.size()) return sweep(Colour::black);

  const auto& [coarse, coarse_sources, correction] = levels_[coarser];
  // After a black sweep only red nodes have a residual, and the next one overwrites black values.
  const auto gather_residual = [&](Range slices) {
    for (const Colour colour : {Colour::red, Colour::black}) {
      const Range groups = coarse.lattice.nodes(colour, slices);
      std::fill_n(&coarse_sources[groups.begin], groups.size(), Value{});
    }
    const Range red = lattice.nodes(Colour::red, coarse.finer_slices(slices));
    for (Node i = red.begin; i < red.end; ++i) {
      const Value residual = rows.source(i) - rows.diagonal[i] * solution[i] + rows.neighbours(i);
      coarse_sources[coarse.groups[i]] += rows.scale(i) * residual;
    }
  };
  const std::int64_t slices = coarse.lattice.shape.z;
  for (int visit = 0; visit < cycles; ++visit) {
    sweep(Colour::black);
    parallel_blocks(slices, gather_residual, 2 * nodes_per_task * slices / lattice.size());
    cycle(CoarseRows{&coarse, coarse.diagonal, coarse_sources, correction}, coarser + 1, 2);
    for_nodes(lattice.nodes(Colour::red), [&](Node i) {
      solution[i] += over_correction * rows.scale(i) * correction[coarse.groups[i]];
    });
    sweep(Colour::black);
    sweep(Colour::red);
  }
}

template <class Value>
double Multigrid<Value>::apply(const Field<Value>& sources, const Field<Value>& solution,
                               Value direct, int cycles) const {
  cycle(FineRows{grid_, scale_, diagonal_, sources, solution}, 0, cycles);
  return sum_over_nodes(grid_->size(), [&](Node i) {
    solution[i] = divide_or_zero(solution[i], scale_[i]) + direct * sources[i];
    return solution[i] * sources[i];
  });
}

template class Multigrid<float>;
template class Multigrid<Float4>;

}  // namespace lithify
