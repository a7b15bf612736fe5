#pragma once

#include <vector>

#include "lithify/transport/coarsening.h"

namespace lithify {

/// An approximate inverse of a Laplacian that is symmetric and positive, and costs about as much
/// as four products with it.
template <class Value>
class Multigrid {
 public:
  /// The grid must outlive this.
  Multigrid(const PoreGrid& grid, const Laplacian<Value>& laplacian);

  /// The Laplacian's diagonal over the square of its scale, and 0 where values are fixed.
  const Field<Value>& diagonal() const { return diagonal_; }

  /// Sets `solution` to the inverse applied to `sources`, plus `direct` times `sources`.
  /// Returns the dot product of the two.
  double apply(const Field<Value>& sources, const Field<Value>& solution, Value direct = {},
               int cycles = 1) const;

 private:
  struct Level {
    CoarseLaplacian<Value> laplacian;
    Field<Value> sources;
    Field<Value> solution;
  };
  struct FineRows;
  struct CoarseRows;

  template <class Rows>
  void cycle(const Rows& rows, std::size_t coarser, int cycles) const;

  const PoreGrid* grid_;
  Field<Value> scale_;
  Field<Value> diagonal_;
  std::vector<Level> levels_;
};

}  // namespace lithify
