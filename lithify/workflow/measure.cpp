#include "lithify/workflow/measure.h"

#include "lithify/core/error.h"
#include "lithify/measure/minkowski.h"
#include "lithify/workflow/json.h"

namespace lithify {
namespace {

Geometry geometry(const PackedMask& pores, const CellCounts& cells, const Spacing& spacing) {
  Geometry result{.specific_surface = specific_surface(cells, spacing),
                  .chord_length = chord_length(pores, cells.kind, spacing)};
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

}  // namespace

MeasureResult measure(const std::filesystem::path& path, const MeasureOptions& options,
                      const Monitor& monitor) {
  const Sample sample = load_sample(path, options.sample, monitor);
  const Shape shape = sample.image.shape();
  if (shape.y < 2 || shape.x < 2) {
    throw InputError("an image of {} is too small to measure: it needs 2 x 2 pixels",
                     to_string(shape));
  }
  const Segmentation segmentation = segment(sample.image, options.pore_rule);
  const PackedMask pores(segmentation.pores);
  monitor.stop_if_asked();
  const CellCounts cells = count_cells(pores, sample.kind);
  monitor.stop_if_asked();

  MeasureResult result{
      .shape = shape,
      .kind = sample.kind,
      .voxel_size = sample.image.voxel_size(),
      .pore_rule = segmentation.rule,
      .pore_value = segmentation.pore_value,
      .threshold = segmentation.threshold,
      .porosity = porosity(pores),
      .euler_number = euler_number(cells),
      .in_voxels = geometry(pores, cells, {}),
      .phase_changes = phase_changes(pores, sample.kind),
      .two_point_correlation = two_point_correlation(pores, sample.kind, options.max_lag),
      .notes = sample.notes};
  if (const auto spacing = known_spacing(result.voxel_size, sample.kind)) {
    result.in_micrometres = geometry(pores, cells, *spacing);
  }
  monitor.stop_if_asked();
  return result;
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
