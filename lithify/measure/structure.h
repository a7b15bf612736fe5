#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lithify/measure/chords.h"
#include "lithify/measure/connectivity.h"
#include "lithify/measure/intrusion.h"
#include "lithify/measure/local_thickness.h"
#include "lithify/measure/radial_correlation.h"
#include "lithify/measure/windows.h"

namespace lithify {

struct StructureParts {
  bool connectivity = true;
  bool radial_correlation = true;
  bool chords = true;  ///< With the lineal path.
  bool local_thickness = true;
  bool intrusion = true;
  bool windows = true;
};

/// Reads such as "chords,sizes". Throws InputError, which lists the names, for any other word.
StructureParts parse_structure_parts(std::string_view text);

struct StructureOptions {
  StructureParts parts{};
  std::int64_t max_lag = 128;  ///< Voxels. The radial correlation and the lineal path end here.
  Mercury mercury{};
};

/// Each part is empty unless it was asked for. Lengths are in the spacing's unit.
struct Structure {
  StackKind kind = StackKind::volume;
  std::optional<Connectivity> connectivity{};
  std::optional<RadialCorrelation> radial_correlation{};
  std::optional<Chords> chords{};
  std::optional<SizeDistribution> local_thickness{};
  std::optional<Intrusion> intrusion{};
  std::optional<PorosityWindows> windows{};
};

/// What a spacing, and so a Structure, was in.
enum class LengthUnit { voxels, micrometres };

constexpr std::string_view to_string(LengthUnit unit) {
  return unit == LengthUnit::voxels ? "voxels" : "um";
}

/// Throws InputError for options that cannot be met.
void check(const StructureOptions& options);

/// Bytes that measure_structure needs at most, beside the mask.
double structure_memory(const Shape& shape, StackKind kind, double pore_voxels,
                        const StructureOptions& options = {});

/// Sections are pooled. This is quicker than taking the parts one by one.
Structure measure_structure(const PackedMask& pores, StackKind kind, const Spacing& spacing = {},
                            const StructureOptions& options = {}, const Monitor& monitor = {});

}  // namespace lithify
