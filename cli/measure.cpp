#include "lithify/workflow/measure.h"

#include <cmath>
#include <memory>

#include "cli/commands.h"
#include "cli/common_arguments.h"
#include "cli/summary.h"

namespace lithify::cli {
namespace {

std::string to_text(const MeasureResult& result) {
  Summary summary;
  const auto add_geometry = [&](std::string_view label, auto member, std::string_view voxel_unit,
                                std::string_view physical_unit) {
    const std::optional<double> voxels = result.in_voxels.*member;
    if (!voxels || std::isnan(*voxels)) return;
    std::optional<double> physical;
    if (result.in_micrometres) physical = *result.in_micrometres.*member;
    summary.add(label, "{:.6g} {}{}", *voxels, voxel_unit,
                physical ? std::format(" = {:.6g} {}", *physical, physical_unit) : "");
  };
  const auto along = [](char axis, std::optional<double> changes) {
    return changes ? std::format("{} {:.4f}  ", axis, *changes) : "";
  };
  summary.add("Sample", "{}", describe(result.shape, result.kind));
  summary.add("Voxel size", "{}", describe(result.voxel_size, result.kind));
  summary.add("Pore", "{}", result.pore_rule);
  summary.add("Porosity", "{:.6f}", result.porosity);
  add_geometry("Surface area", &Geometry::surface_area, "voxel^2", "um^2");
  add_geometry("Perimeter", &Geometry::perimeter, "voxels", "um");
  add_geometry("Specific surface", &Geometry::specific_surface, "per voxel", "per um");
  add_geometry("Mean breadth", &Geometry::mean_breadth, "voxels", "um");
  summary.add("Euler number", "{}", result.euler_number);
  add_geometry("Chord length", &Geometry::chord_length, "voxels", "um");
  const auto [z, y, x] = result.phase_changes;
  summary.add("Phase changes", "{}{}{}per voxel", along('z', z), along('y', y), along('x', x));
  return summary.text();
}

struct Inputs {
  std::filesystem::path image;
  MeasureOptions options;
  std::optional<std::uint64_t> seed;
};

}  // namespace

Command measure_command() {
  const auto inputs = std::make_shared<Inputs>();
  Command command{
      .name = "measure",
      .summary = "Measure porosity, surface, topology and correlation of an image or a volume",
      .arguments = {positional("IMAGE", inputs->image,
                               "A TIFF, PNG, JPEG or .npy file, or a folder of slices"),
                    option("--max-lag", "N", inputs->options.max_lag,
                           "The longest lag of the two-point correlation, which --json prints")},
      .run = [inputs](const Monitor& monitor) -> Output {
        const MeasureResult result = measure(inputs->image, inputs->options, monitor);
        return {to_json(result), to_text(result)};
      }};
  command.add(pore_arguments(inputs->options.pore_rule));
  command.add(sample_arguments(inputs->options.sample));
  command.add({option("--seed", "N", inputs->seed, "Has no effect, since these measures are exact"),
               unused_device_argument()});
  return command;
}

}  // namespace lithify::cli
