// tifffile saves an array of any shape as a run of pages, and the shape as JSON.

#include <nlohmann/json.hpp>

#include <algorithm>

#include "lithify/core/error.h"
#include "lithify/io/instruments/stack_axes.h"

namespace lithify {

StackDescription read_tifffile(std::string_view json, const StackFacts& facts) {
  std::vector<double> shape;
  std::string names;
  try {
    const auto description = nlohmann::json::parse(json);
    description.at("shape").get_to(shape);
    names = description.value("axes", "");
  } catch (const nlohmann::json::exception&) {
    return {};
  }
  if (std::ranges::any_of(shape, [](double length) { return length < 1; })) return {};
  names.resize(shape.size());
  // The last axes are those of a page.
  double values = 1;
  for (; !shape.empty() && values < facts.values; shape.pop_back()) values *= shape.back();
  if (values != facts.values) return {};

  StackAxes axes;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    check_plane_count(shape[i], facts);
    const auto length = static_cast<std::int64_t>(shape[i]);
    if (length == 1) continue;
    if (names[i] == 'C' && axes.channels == 1) {
      axes.channels = length;
      axes.has_channels_first = axes.slices == 1;
    } else if (axes.slices == 1) {
      axes.slices = length;
    } else {
      throw InputError(
          "{} holds {} stacks of {} pages. Save one of them by itself, or name the axis of the "
          "channels, as in metadata={{'axes': 'ZCYX'}}",
          facts.name, axes.slices, length);
    }
  }
  return describe_stack(axes, facts);
}

}  // namespace lithify
