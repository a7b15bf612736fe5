#include "cli/structure_text.h"

#include <cmath>
#include <functional>

#include "lithify/measure/sample_axes.h"

namespace lithify::cli {
namespace {

/// Such as "z 1.5  y none  x 2".
std::string by_axis(StackKind kind, const std::function<std::optional<double>(Axis)>& value) {
  std::string text;
  for (const Axis axis : axes_of(kind)) {
    const std::optional<double> number = value(axis);
    text += std::format("{} {}  ", to_string(axis),
                        number && !std::isnan(*number) ? std::format("{:.4g}", *number) : "none");
  }
  return text;
}

void add_connectivity(Summary& summary, const Connectivity& part) {
  summary.add("Connectivity", "porosity {:.4f} connected, {:.4f} meeting a face, {:.4f} isolated",
              part.connected_porosity, part.border_porosity, part.isolated_porosity);
  std::string axes;
  for (const Axis axis : all_axes) {
    if (part.percolates(axis)) (axes += axes.empty() ? "" : ", ") += to_string(axis);
  }
  summary.add("Percolates along", "{}", axes.empty() ? "no axis" : axes);
}

void add_intrusion(Summary& summary, const Intrusion& part, StackKind kind, LengthUnit unit) {
  if (!part.throats.radius.empty()) {
    const double median = part.throats.quantile(0.5);
    summary.add("Throat radius", "median {:.4g} {}{}", median, to_string(unit),
                unit == LengthUnit::micrometres ? std::format(", at {:.4g} kPa of mercury",
                                                              part.mercury.pressure(median) / 1000)
                                                : "");
  }
  summary.add("Critical radius", "{}{}",
              by_axis(kind, [&](Axis axis) { return part.critical_radius[axis]; }),
              to_string(unit));
}

void add_windows(Summary& summary, const PorosityWindows& part, LengthUnit unit) {
  if (!part.representativity) {
    summary.add("Representative", "unknown: the image is too small, or of one phase");
    return;
  }
  const auto& [error, is_representative, size] = *part.representativity;
  summary.add(
      "Representative", "{}: porosity +/- {:.2g}; {:.0f}% takes a window of about {:.4g} {}",
      is_representative ? "yes" : "no", error, 100 * representative_error, size, to_string(unit));
}

}  // namespace

void add_structure(Summary& summary, const Structure& structure, LengthUnit unit) {
  if (structure.connectivity) add_connectivity(summary, *structure.connectivity);
  if (const auto& chords = structure.chords) {
    const auto mean = [&](Axis axis) { return (*chords)[axis].value_or(AxisChords()).mean; };
    summary.add("Mean chord", "{}{}", by_axis(structure.kind, mean), to_string(unit));
  }
  if (const auto& sizes = structure.local_thickness; sizes && !sizes->radius.empty()) {
    summary.add("Pore diameter", "d10 {:.4g}  d50 {:.4g}  d90 {:.4g}  {}", 2 * sizes->quantile(0.1),
                2 * sizes->quantile(0.5), 2 * sizes->quantile(0.9), to_string(unit));
  }
  if (structure.intrusion) add_intrusion(summary, *structure.intrusion, structure.kind, unit);
  if (structure.windows) add_windows(summary, *structure.windows, unit);
}

void add_values(Summary& summary, const ValueStatistics& statistics) {
  for (const auto& [value, fraction] : statistics.phases) {
    summary.add(std::format("Phase {:g}", value), "{:.6f}", fraction);
  }
  if (!statistics.phases.empty()) return;
  for (std::size_t c = 0; c < statistics.channels.size(); ++c) {
    const ChannelValues& channel = statistics.channels[c];
    summary.add(statistics.channels.size() == 1 ? "Values" : std::format("Channel {}", c),
                "mean {:.6g}, deviation {:.6g}", channel.mean, channel.deviation);
  }
}

}  // namespace lithify::cli
