#pragma once

// The values that the solvers keep for each node of a grid.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"

namespace lithify {

/// Four values that go through each operation together, in one register of any CPU.
using Float4 = float __attribute__((vector_size(16)));

inline double sum_of(double value) { return value; }
inline double sum_of(Float4 lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

/// The quotient in each lane whose divisor is positive, and 0 in the others.
template <class Value>
Value divide_or_zero(Value value, Value divisor) {
  return divisor > 0 ? value / divisor : Value{};
}

using Node = std::int32_t;

/// Stands for a missing neighbour. Every field is zero there, so stencils need no branches.
inline constexpr Node no_node = -1;

/// A value for each node. Copies share their values, which start undefined.
template <class Value>
class Field {
 public:
  Field() = default;
  explicit Field(std::int64_t size)
      : memory_(allocate_bytes((size + 1) * sizeof(Value))),
        values_(reinterpret_cast<Value*>(memory_.get()) + 1),
        size_(size) {
    values_[no_node] = Value{};
  }

  std::int64_t size() const { return size_; }
  Value& operator[](std::int64_t node) const { return values_[node]; }

 private:
  std::shared_ptr<std::byte> memory_;
  Value* values_ = nullptr;
  std::int64_t size_ = 0;
};

inline constexpr std::int64_t nodes_per_task = 2048;

/// Calls `task(node)` for each of the nodes, in parallel.
template <class Task>
void for_nodes(Range nodes, const Task& task) {
  const auto run = [&](Range block) {
    for (auto i = nodes.begin + block.begin; i < nodes.begin + block.end; ++i) task(i);
  };
  parallel_blocks(nodes.size(), run, nodes_per_task);
}

/// The sum of all lanes of `term(node)`, added in an order that the threads do not change.
template <class Term>
double sum_over_nodes(std::int64_t count, const Term& term) {
  std::vector<double> sums(divide_up(count, nodes_per_task));
  const auto run = [&](Range block) {
    decltype(term(0)) sum{};
    for (auto i = block.begin; i < block.end; ++i) sum += term(i);
    sums[block.begin / nodes_per_task] = sum_of(sum);
  };
  parallel_blocks(count, run, nodes_per_task);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <class Make>
auto make_field(std::int64_t size, const Make& value_at) {
  Field<decltype(value_at(0))> field(size);
  for_nodes({0, size}, [&](std::int64_t i) { field[i] = value_at(i); });
  return field;
}

template <class Value>
void set_to_zero(const Field<Value>& field) {
  for_nodes({0, field.size()}, [&](std::int64_t i) { field[i] = Value{}; });
}

}  // namespace lithify
