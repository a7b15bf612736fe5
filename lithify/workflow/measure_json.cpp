#include <cmath>
#include <functional>

#include "lithify/workflow/measure.h"
#include "lithify/workflow/structure_json.h"

namespace lithify {
namespace {

template <class Member>
Json in_micrometres(const MeasureResult& result, Member Geometry::* member) {
  return result.in_micrometres ? or_null<double>(*result.in_micrometres.*member) : Json();
}

void add_transport(Json& json, const MeasureResult& result) {
  const std::optional<MeasuredTransport>& transport = result.transport;
  json["percolates"] = nullptr;
  if (transport) {
    json["percolates"] = by_axis([&](Axis axis) {
      return transport->options.axes[axis] ? Json(transport->results[axis].has_value()) : Json();
    });
  }
  const auto add = [&](const char* key, auto value_of) {
    const auto along_axis = [&](Axis axis) {
      const std::optional<AxisTransport>& solved = transport->results[axis];
      return solved ? Json(std::invoke(value_of, *solved)) : Json();
    };
    json[key] = transport ? by_axis(along_axis) : Json();
  };
  const auto in_unit = [&](double per_um2) {
    return [&result, per_um2](const AxisTransport& solved) {
      return result.physical_permeability(solved).value_or(NAN) * per_um2;
    };
  };
  add("formation_factor", &AxisTransport::formation_factor);
  add("formation_factor_residual", [](const auto& solved) { return solved.conduction.residual; });
  add("formation_factor_iterations",
      [](const auto& solved) { return solved.conduction.iterations; });
  add("tortuosity", &AxisTransport::tortuosity);
  add("permeability_voxel2", &AxisTransport::permeability);
  add("permeability_m2", in_unit(1e-12));
  add("permeability_md", in_unit(millidarcies_per_um2));
  add("permeability_residual", [](const auto& solved) { return solved.flow.residual; });
  add("permeability_iterations", [](const auto& solved) { return solved.flow.iterations; });
  add("hydraulic_tortuosity", &AxisTransport::hydraulic_tortuosity);
}

}  // namespace

std::string to_json(const MeasureResult& result) {
  const Geometry& voxels = result.in_voxels;
  const PhaseChanges& changes = result.phase_changes;
  const TwoPointCorrelation& curves = result.two_point_correlation;
  Json json{
      {"shape", json_of(result.shape)},
      {"kind", to_string(result.kind)},
      {"voxel_size_um", json_of(result.voxel_size)},
      {"sample_fraction", result.sample_fraction},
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
      {"phase_fractions", json_of(result.phases)},
      {"structure", result.structure ? json_of(*result.structure, result.unit()) : Json()},
  };
  add_transport(json, result);
  json["box"] = nullptr;
  if (result.box) {
    for (const Range& range : *result.box) json["box"].push_back({range.begin, range.end});
  }
  json["notes"] = result.notes;
  return json_text(json);
}

std::string to_json(const ValuesResult& result) {
  Json json{{"shape", json_of(result.shape)},
            {"kind", to_string(result.kind)},
            {"voxel_size_um", json_of(result.voxel_size)}};
  json.update(json_of(result.values));
  json["notes"] = result.notes;
  return json_text(json);
}

}  // namespace lithify
