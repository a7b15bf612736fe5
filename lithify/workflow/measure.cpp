#include "lithify/workflow/measure.h"

#include <algorithm>

#include "lithify/core/memory.h"
#include "lithify/measure/minkowski.h"
#include "lithify/workflow/json.h"

namespace lithify {
namespace {

Geometry geometry(const PairCounts& pairs, const CellCounts& cells, const Spacing& spacing) {
  Geometry result{.specific_surface = specific_surface(cells, spacing),
                  .chord_length = chord_length(pairs, spacing)};
  if (cells.kind == StackKind::volume) {
    result.surface_area = surface_area(cells, spacing);
    result.mean_breadth = mean_breadth(cells, spacing);
  } else {
    result.perimeter = perimeter(cells, spacing);
  }
  return result;
}

std::optional<Spacing> known_spacing(const VoxelSize& size, StackKind kind) {
  if (!size.y || !size.x || (kind == StackKind::volume && !size.z)) return std::nullopt;
  return Spacing{size.z.value_or(1), *size.y, *size.x};
}

template <class Member>
Json in_micrometres(const MeasureResult& result, Member Geometry::* member) {
  return result.in_micrometres ? or_null<double>(*result.in_micrometres.*member) : Json();
}

void check_measurable(const OpenSample& sample, std::int64_t max_lag) {
  const Shape shape = sample.source.shape();
  if (shape.y < 2 || shape.x < 2) {
    throw InputError("an image of {} is too small to measure: it needs 2 x 2 pixels",
                     to_string(shape));
  }
  const std::int64_t lag = std::min(longest_lag_needed(max_lag), shape.z);
  const std::int64_t kept =
      (sample.kind == StackKind::volume ? lag : 0) + 2 * sample.source.slab_depth();
  check_memory(std::format("measuring {}", to_string(shape)),
               sample.source.working_bytes() +
                   PackedMask::bytes_for({std::min(kept, shape.z), shape.y, shape.x}),
               "Try --region");
}

}  // namespace

MeasureResult measure(const PoreSample& sample, std::int64_t max_lag, const Monitor& monitor) {
  check_measurable(sample.sample, max_lag);
  const StackKind kind = sample.sample.kind;
  CellCounter cell_counter(kind);
  PairCounter pair_counter(sample.pores.shape(), kind, longest_lag_needed(max_lag));
  sample.pores.for_each_slab(monitor, "Measuring", [&](const PackedMask& slab, std::int64_t /*z*/) {
    cell_counter.add(slab);
    pair_counter.add(slab);
  });
  monitor.stop_if_asked();

  const CellCounts& cells = cell_counter.counts();
  const PairCounts& pairs = pair_counter.counts();
  MeasureResult result{.shape = pairs.shape,
                       .kind = kind,
                       .voxel_size = sample.pores.layout().voxel_size,
                       .pore_rule = sample.values.rule,
                       .pore_value = sample.values.pore_value,
                       .threshold = sample.values.threshold,
                       .porosity = porosity(pairs),
                       .euler_number = euler_number(cells),
                       .in_voxels = geometry(pairs, cells, {}),
                       .phase_changes = phase_changes(pairs),
                       .two_point_correlation = two_point_correlation(pairs, max_lag),
                       .notes = sample.sample.notes};
  if (const auto spacing = known_spacing(result.voxel_size, kind)) {
    result.in_micrometres = geometry(pairs, cells, *spacing);
  }
  return result;
}

MeasureResult measure(const std::filesystem::path& path, const MeasureOptions& options,
                      const Monitor& monitor) {
  const OpenSample sample = open_sample(path, options.sample, monitor);
  // Finding the pores of a large sample is itself long work.
  check_measurable(sample, options.max_lag);
  return measure(find_pores_of(sample, options.pore_rule, monitor), options.max_lag, monitor);
}

std::string to_json(const MeasureResult& result) {
  const Geometry& voxels = result.in_voxels;
  const PhaseChanges& changes = result.phase_changes;
  const TwoPointCorrelation& curves = result.two_point_correlation;
  return json_text({
      {"shape", json_of(result.shape)},
      {"kind", to_string(result.kind)},
      {"voxel_size_um", json_of(result.voxel_size)},
      {"pore_rule", result.pore_rule},
      {"pore_value", or_null(result.pore_value)},
      {"threshold", or_null(result.threshold)},
      {"porosity", result.porosity},
      {"euler_number", result.euler_number},
      {"surface_area_voxel2", or_null(voxels.surface_area)},
      {"surface_area_um2", in_micrometres(result, &Geometry::surface_area)},
      {"perimeter_voxels", or_null(voxels.perimeter)},
      {"perimeter_um", in_micrometres(result, &Geometry::perimeter)},
      {"specific_surface_per_voxel", voxels.specific_surface},
      {"specific_surface_per_um", in_micrometres(result, &Geometry::specific_surface)},
      {"mean_breadth_voxels", or_null(voxels.mean_breadth)},
      {"mean_breadth_um", in_micrometres(result, &Geometry::mean_breadth)},
      {"chord_length_voxels", voxels.chord_length},
      {"chord_length_um", in_micrometres(result, &Geometry::chord_length)},
      {"phase_changes_per_voxel",
       {{"z", or_null(changes.z)}, {"y", or_null(changes.y)}, {"x", or_null(changes.x)}}},
      {"two_point_correlation",
       {{"z", curves.z.empty() ? Json() : Json(curves.z)}, {"y", curves.y}, {"x", curves.x}}},
      {"notes", result.notes},
  });
}

}  // namespace lithify
