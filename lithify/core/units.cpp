#include "lithify/core/units.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/text.h"

namespace lithify {

std::optional<double> micrometres_per(std::string_view unit) {
  // The micro sign and the Greek mu look alike, and both are in use.
  static constexpr auto units = std::to_array<std::pair<std::string_view, double>>({
      {"pm", 1e-6},
      {"nm", 1e-3},
      {"um", 1},
      {"\u00b5m", 1},
      {"\u03bcm", 1},
      {"micron", 1},
      {"microns", 1},
      {"mm", 1e3},
      {"cm", 1e4},
      {"m", 1e6},
  });
  for (const auto& [name, micrometres] : units) {
    if (name == unit) return micrometres;
  }
  return std::nullopt;
}

VoxelSize parse_voxel_size(std::string_view text) {
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  const std::size_t unit_start = std::min(text.find_first_not_of(' ', digits), text.size());
  const double unit = micrometres_per(text.substr(unit_start)).value_or(0);
  std::vector<double> edges;
  for (const std::string_view part : split(text.substr(0, digits), ',')) {
    edges.push_back(parse_number<double>(part).value_or(0) * unit);
  }
  if (edges.size() == 1) edges.assign(3, double{edges[0]});
  if (edges.size() != 3 || !std::ranges::all_of(edges, [](double edge) { return edge > 0; })) {
    throw InputError(
        "'{}' is not a voxel size. Give one length or Z,Y,X with a unit (nm, um or mm), such as "
        "2.5um or 5,2.5,2.5um",
        text);
  }
  return {.z = edges[0], .y = edges[1], .x = edges[2]};
}

}  // namespace lithify
