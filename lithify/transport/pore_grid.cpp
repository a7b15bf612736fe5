#include "lithify/transport/pore_grid.h"

#include <limits>

#include "lithify/core/error.h"

namespace lithify {
namespace {

Shape with_outlet_layer(Shape shape, Axis axis) {
  ++along(shape, axis);
  return shape;
}

/// Calls `visit(x)` for each node in a row of the grid.
template <class Visit>
void for_row(const PoreClusters& clusters, Axis axis, std::int64_t z, std::int64_t y, Visit visit) {
  const Shape& shape = clusters.shape();
  for (const auto& run : clusters.row(std::min(z, shape.z - 1), std::min(y, shape.y - 1))) {
    if (!clusters.all()[run.cluster].spans(axis)) continue;
    const std::int32_t end = run.end + (axis == Axis::x && run.end == shape.x ? 1 : 0);
    for (std::int32_t x = run.begin; x < end; ++x) visit(x);
  }
}

void place_nodes(const PoreClusters& clusters, Axis axis, Lattice& lattice) {
  const auto for_sites = [&](auto visit) {
    parallel_for(lattice.shape.z, [&](std::int32_t z) {
      for (std::int32_t y = 0; y < lattice.shape.y; ++y) {
        for_row(clusters, axis, z, y, [&](std::int32_t x) {
          const Position at{z, y, x};
          visit(at, lattice.row_index(colour_at(at), z, y));
        });
      }
    });
  };
  for_sites([&](const Position&, std::int64_t row) { ++lattice.row_starts[row]; });
  lattice.number_rows();
  std::vector<Node> next = lattice.row_starts;
  for_sites([&](const Position& at, std::int64_t row) { lattice.positions[next[row]++] = at; });
}

/// Links the nodes of one row and colour to those of the other colour one step lower along `axis`.
void link_row(const Lattice& lattice, Colour colour, std::int64_t z, std::int64_t y, Axis axis,
              const Field<Neighbours>& neighbours) {
  ByAxis<std::int64_t> step;
  step[axis] = 1;
  if (z < step.z || y < step.y) return;
  const Colour other = colour == Colour::red ? Colour::black : Colour::red;
  const Node* const upper_row = &lattice.row_starts[lattice.row_index(colour, z, y)];
  const Node* const lower_row =
      &lattice.row_starts[lattice.row_index(other, z - step.z, y - step.y)];
  for (Node upper = upper_row[0], lower = lower_row[0];
       upper < upper_row[1] && lower < lower_row[1];) {
    const auto gap = lattice.positions[upper].x - step.x - lattice.positions[lower].x;
    if (gap == 0) {
      neighbours[upper].lower[axis] = lower;
      neighbours[lower].upper[axis] = upper;
    }
    upper += gap <= 0 ? 1 : 0;
    lower += gap >= 0 ? 1 : 0;
  }
}

}  // namespace

PoreGrid::PoreGrid(const PoreClusters& clusters, Axis flow_axis, const Spacing& spacing)
    : axis(flow_axis), sample(clusters.shape()), lattice(with_outlet_layer(sample, axis)) {
  const std::int64_t voxels = clusters.spanning_voxels(axis);
  if (voxels + sample.size() / length() > std::numeric_limits<Node>::max()) {
    throw InputError("transport is limited to 2 billion pore voxels, but the sample has {}",
                     voxels);
  }
  for (const Axis each : all_axes) {
    inverse_edge[each] = static_cast<float>(1 / along(spacing, each));
    weight[each] = inverse_edge[each] * inverse_edge[each];
  }
  place_nodes(clusters, axis, lattice);
  neighbours = make_field(size(), [](auto) { return Neighbours(); });
  parallel_for(lattice.shape.z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < lattice.shape.y; ++y) {
      for (const Colour colour : {Colour::red, Colour::black}) {
        for (const Axis each : all_axes) link_row(lattice, colour, z, y, each, neighbours);
      }
    }
  });
  for (Node node = 0; node < size(); ++node) {
    if (layer(node) == 0) inlet.push_back(node);
    if (is_outlet(node)) outlet.push_back(node);
  }
}

}  // namespace lithify
