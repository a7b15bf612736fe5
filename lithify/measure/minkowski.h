#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "lithify/core/spacing.h"
#include "lithify/image/packed_mask.h"
#include "lithify/image/stack_kind.h"

namespace lithify {

/// How often each arrangement of pore and solid occurs among the cells of a mask: its blocks of
/// 2 x 2 x 2 voxels, or of 2 x 2 pixels for sections. Cells lie wholly inside the mask, so its
/// faces are not surface. The Minkowski functionals are weighted sums of these counts.
struct CellCounts {
  StackKind kind = StackKind::volume;
  std::int64_t cells = 0;
  /// Bit 4 dz + 2 dy + dx of the index is that corner. Cells of one phase are not counted.
  std::array<std::int64_t, 256> mixed{};
};

/// Counts the cells of a mask that comes slab by slab.
class CellCounter {
 public:
  explicit CellCounter(StackKind kind) : counts_{.kind = kind} {}

  /// The slices that follow those added so far. With `inside`, given for all slabs or for none,
  /// only cells that lie wholly in it count, so its rim is no more surface than a face is.
  void add(const PackedMask& pores, const std::optional<PackedMask>& inside = {});

  const CellCounts& counts() const { return counts_; }

 private:
  CellCounts counts_;
  std::optional<PackedMask> previous_;
  std::optional<PackedMask> previous_inside_;
};

CellCounts count_cells(const PackedMask& pores, StackKind kind);

/// Of a volume: the area between pore and solid, by Crofton's formula with 13 directions.
double surface_area(const CellCounts& volume, const Spacing& spacing = {});

/// Of sections: the length of all pore outlines, by Crofton's formula with 4 directions.
double perimeter(const CellCounts& sections, const Spacing& spacing = {});

/// Surface area over the volume of the cells. For sections it is the stereological estimate,
/// 4 / pi times perimeter over area, which assumes that the rock is isotropic.
double specific_surface(const CellCounts& counts, const Spacing& spacing = {});

/// Of a volume: the integral of mean curvature over 2 pi, which for a convex pore is its mean
/// width. By Crofton's formula, from the Euler numbers of plane sections in 13 orientations.
double mean_breadth(const CellCounts& volume, const Spacing& spacing = {});

/// Pores minus loops plus cavities of the 6-connected pore space; for sections, 8-connected pores
/// minus their holes. Pores that meet a face count in part, in eighths or in quarters.
double euler_number(const CellCounts& counts);

}  // namespace lithify
