#include "lithify/core/units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/text.h"
#include "lithify/core/words.h"

namespace lithify {

std::optional<double> micrometres_per(std::string_view unit) {
  // The micro sign and the Greek mu look alike, as do the two signs for the angstrom.
  static constexpr auto symbols = std::to_array<std::pair<std::string_view, double>>({
      {"pm", 1e-6},
      {"\u00c5", 1e-4},
      {"\u212b", 1e-4},
      {"nm", 1e-3},
      {"um", 1},
      {"\u00b5m", 1},
      {"\u03bcm", 1},
      {"mm", 1e3},
      {"cm", 1e4},
      {"m", 1e6},
  });
  static constexpr auto words = std::to_array<std::pair<std::string_view, double>>({
      {"angstrom", 1e-4},
      {"nanometer nanometre", 1e-3},
      {"micron micrometer micrometre", 1},
      {"millimeter millimetre", 1e3},
      {"centimeter centimetre", 1e4},
      {"meter metre", 1e6},
  });
  for (const auto& [symbol, micrometres] : symbols) {
    if (symbol == unit) return micrometres;
  }
  const std::string word = lower_case(unit.ends_with('s') ? unit.substr(0, unit.size() - 1) : unit);
  for (const auto& [spellings, micrometres] : words) {
    if (is_one_of(word, spellings)) return micrometres;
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
  const auto is_length = [](double edge) { return edge > 0 && std::isfinite(edge); };
  if (edges.size() != 3 || !std::ranges::all_of(edges, is_length)) {
    throw InputError(
        "'{}' is not a voxel size. Give one length or Z,Y,X with a unit (nm, um or mm), such as "
        "2.5um or 5,2.5,2.5um",
        text);
  }
  return {.z = edges[0], .y = edges[1], .x = edges[2]};
}

}  // namespace lithify
