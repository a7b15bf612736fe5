// Union-find on the runs of a packed mask. Slabs of slices are joined in parallel, and then the
// seams between them.

#include "lithify/image/clusters.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "lithify/core/disjoint_sets.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

using Word = PackedMask::Word;
using Run = PoreClusters::Run;

/// Calls `visit(w, changes)` with the voxels of each word that differ from the one before them.
template <class Visit>
void for_changes(const Word* row, std::int64_t words, Visit visit) {
  Word carry = 0;
  for (std::int64_t w = 0; w < words; ++w) {
    visit(w, row[w] ^ (row[w] << 1 | carry));
    carry = row[w] >> 63;
  }
  visit(words, carry);
}

/// Calls `join` for each two runs of neighbouring rows that overlap, or come within `slack`.
template <class Join>
void for_overlaps(std::span<const Run> first, std::span<const Run> second, int slack, Join join) {
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    if (a->begin < b->end + slack && b->begin < a->end + slack) join(*a, *b);
    ++(a->end < b->end ? a : b);
  }
}

}  // namespace

PoreClusters::PoreClusters(const PackedMask& pores, StackKind kind) : shape_(pores.shape()) {
  find_runs(pores);
  number_clusters(kind);
  describe_clusters(kind);
}

void PoreClusters::find_runs(const PackedMask& pores) {
  const std::int64_t rows = shape_.z * shape_.y;
  const std::int64_t words = pores.words_per_row();
  const auto for_rows = [&](auto task) {
    const auto run_block = [&](Range block) {
      for (std::int64_t i = block.begin; i < block.end; ++i) task(i);
    };
    parallel_blocks(rows, run_block, divide_up(4096, words));
  };
  row_starts_.resize(rows + 1);
  for_rows([&](std::int64_t i) {
    std::int64_t ends = 0;
    for_changes(pores.row(0, i), words, [&](auto, Word bits) { ends += std::popcount(bits); });
    row_starts_[i + 1] = ends / 2;
  });
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  runs_.resize(row_starts_.back());
  for_rows([&](std::int64_t i) {
    std::int64_t ends = 2 * row_starts_[i];
    for_changes(pores.row(0, i), words, [&](std::int64_t w, Word bits) {
      for (; bits != 0; bits &= bits - 1, ++ends) {
        Run& run = runs_[ends / 2];
        (ends % 2 == 0 ? run.begin : run.end) = 64 * w + std::countr_zero(bits);
      }
    });
  });
}

void PoreClusters::number_clusters(StackKind kind) {
  DisjointSets sets(std::ssize(runs_));
  const auto join = [&](const Run& a, const Run& b) {
    sets.join(&a - runs_.data(), &b - runs_.data());
  };
  const bool is_volume = kind == StackKind::volume;
  const auto join_to_slice_before = [&](std::int64_t z) {
    for (std::int64_t y = 0; is_volume && y < shape_.y; ++y) {
      for_overlaps(row(z - 1, y), row(z, y), 0, join);
    }
  };
  const auto join_slab = [&](Range slices) {
    for (std::int64_t z = slices.begin; z < slices.end; ++z) {
      for (std::int64_t y = 1; y < shape_.y; ++y) {
        for_overlaps(row(z, y - 1), row(z, y), is_volume ? 0 : 1, join);
      }
      if (z > slices.begin) join_to_slice_before(z);
    }
  };
  constexpr std::int64_t slab = 16;
  parallel_blocks(shape_.z, join_slab, slab);
  for (std::int64_t z = slab; z < shape_.z; z += slab) join_to_slice_before(z);

  std::int64_t count = 0;
  for (std::int64_t i = 0; i < std::ssize(runs_); ++i) {
    const std::int64_t root = sets.root(i);
    runs_[i].cluster = root == i ? count++ : runs_[root].cluster;
  }
  clusters_.resize(count);
}

void PoreClusters::describe_clusters(StackKind kind) {
  const bool is_volume = kind == StackKind::volume;
  for (std::int64_t index = 0; index < shape_.z * shape_.y; ++index) {
    const auto [z, y] = std::div(index, shape_.y);
    for (const Run& run : row(z, y)) {
      auto& [voxels, first, last] = clusters_[run.cluster];
      voxels += run.end - run.begin;
      if (is_volume && z == 0) first.z = true;
      if (is_volume && z == shape_.z - 1) last.z = true;
      if (y == 0) first.y = true;
      if (y == shape_.y - 1) last.y = true;
      if (run.begin == 0) first.x = true;
      if (run.end == shape_.x) last.x = true;
    }
  }
}

std::int64_t PoreClusters::spanning_voxels(Axis axis) const {
  std::int64_t voxels = 0;
  for (const PoreCluster& cluster : clusters_) voxels += cluster.spans(axis) ? cluster.voxels : 0;
  return voxels;
}

}  // namespace lithify
