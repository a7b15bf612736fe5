#pragma once

#include <cstdint>
#include <vector>

#include "lithify/core/axis.h"
#include "lithify/transport/field.h"

namespace lithify {

using Position = ByAxis<std::int32_t>;

/// As on a chessboard: neighbours never share a colour, so all nodes of one can change at once.
enum class Colour { red, black };

inline Colour colour_at(const Position& at) {
  return static_cast<Colour>((at.z + at.y + at.x) & 1);
}

/// Nodes on the sites of a box. The red ones come first, and each colour goes row by row.
struct Lattice {
  Shape shape{};
  std::vector<Node> row_starts{};  ///< By row_index, and the end.
  Field<Position> positions{};

  explicit Lattice(const Shape& box) : shape(box), row_starts(2 * box.z * box.y + 1) {}

  std::int64_t size() const { return row_starts.back(); }

  std::int64_t row_index(Colour colour, std::int64_t z, std::int64_t y) const {
    return (static_cast<std::int64_t>(colour) * shape.z + z) * shape.y + y;
  }

  /// Those in some slices, which may reach outside the box.
  Range nodes(Colour colour, Range slices) const {
    const auto start = [&](std::int64_t z) {
      return row_starts[row_index(colour, std::clamp<std::int64_t>(z, 0, shape.z), 0)];
    };
    return {start(slices.begin), start(slices.end)};
  }
  Range nodes(Colour colour) const { return nodes(colour, {0, shape.z}); }

  /// Turns `row_starts` from a count for each row into their starts, and makes room for positions.
  void number_rows() {
    std::exclusive_scan(row_starts.begin(), row_starts.end(), row_starts.begin(), 0);
    positions = Field<Position>(size());
  }
};

}  // namespace lithify
