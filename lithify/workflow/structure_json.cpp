#include "lithify/workflow/structure_json.h"

#include <format>
#include <functional>

namespace lithify {
namespace {

/// One member of each item.
template <class Item, class Member>
Json column(const std::vector<Item>& items, Member member) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(std::invoke(member, item));
  return list;
}

class Writer {
 public:
  Writer(StackKind kind, LengthUnit unit) : kind_(kind), unit_(unit) {}

  template <class Part>
  Json operator()(const std::optional<Part>& part) const {
    return part ? write(*part) : Json();
  }

 private:
  std::string length(std::string_view name) const {
    return std::format("{}_{}", name, to_string(unit_));
  }

  Json write(const Connectivity& part) const {
    const auto if_measured = [&](Axis axis, const Json& value) {
      return axis == Axis::z && kind_ == StackKind::sections ? Json() : value;
    };
    return {{"connected_porosity", part.connected_porosity},
            {"border_porosity", part.border_porosity},
            {"isolated_porosity", part.isolated_porosity},
            {"largest_cluster_porosity", part.largest_cluster_porosity},
            {"clusters", part.clusters},
            {"percolates",
             by_axis([&](Axis axis) { return if_measured(axis, part.percolates(axis)); })},
            {"spanning_porosity",
             by_axis([&](Axis axis) { return if_measured(axis, part.spanning_porosity[axis]); })}};
  }

  Json write(const RadialCorrelation& part) const {
    return {{length("distance"), part.distance}, {"probability", part.probability}};
  }

  Json write(const AxisChords& part) const {
    return {{length("step"), part.step},
            {length("mean"), part.mean},
            {"counts", part.counts},
            {"cut", part.cut},
            {"lineal_path", part.lineal_path}};
  }

  Json write(const Chords& part) const {
    return by_axis([&](Axis axis) { return (*this)(part[axis]); });
  }

  Json write(const SizeDistribution& part) const {
    return {{length("mean_radius"), part.mean()},    {length("d10"), 2 * part.quantile(0.1)},
            {length("d50"), 2 * part.quantile(0.5)}, {length("d90"), 2 * part.quantile(0.9)},
            {length("radius"), part.radius},         {"share", part.share}};
  }

  Json write(const Intrusion& part) const {
    const auto& [throats, critical_radius, mercury] = part;
    const std::vector<double> radii(throats.radius.rbegin(), throats.radius.rend());
    const auto saturation = [&](double radius) { return part.throats.share_from(radius); };
    const auto pressure = [&](double radius) { return part.mercury.pressure(radius); };
    return {{length("median_throat_radius"), throats.quantile(0.5)},
            {length("critical_radius"),
             by_axis([&](Axis axis) { return or_null(part.critical_radius[axis]); })},
            {length("throat_radius"), radii},
            {"saturation", column(radii, saturation)},
            {"capillary_pressure_pa",
             unit_ == LengthUnit::micrometres ? column(radii, pressure) : Json()},
            {"surface_tension_mn_per_m", mercury.surface_tension},
            {"contact_angle_degrees", mercury.contact_angle}};
  }

  Json write(const PorosityWindows& part) const {
    const auto judged = [&](auto member) {
      return part.representativity ? Json(*part.representativity.*member) : Json();
    };
    return {{"is_representative", judged(&Representativity::is_representative)},
            {"porosity_standard_error", judged(&Representativity::standard_error)},
            {length("representative_size"), judged(&Representativity::window_size)},
            {length("size"), column(part.by_size, &WindowPorosity::size)},
            {"mean", column(part.by_size, &WindowPorosity::mean)},
            {"deviation", column(part.by_size, &WindowPorosity::deviation)},
            {"min", column(part.by_size, &WindowPorosity::least)},
            {"max", column(part.by_size, &WindowPorosity::greatest)}};
  }

  StackKind kind_;
  LengthUnit unit_;
};

Json json_of(const ChannelValues& channel) {
  const auto curve = [&](Axis axis) {
    return channel.autocorrelation[axis].empty() ? Json() : Json(channel.autocorrelation[axis]);
  };
  const auto& [first_edge, bin_width, shares] = channel.histogram;
  return {{"mean", channel.mean},
          {"deviation", channel.deviation},
          {"histogram", {{"first_edge", first_edge}, {"bin_width", bin_width}, {"shares", shares}}},
          {"autocorrelation", by_axis(curve)}};
}

}  // namespace

Json json_of(const Structure& structure, LengthUnit unit) {
  const Writer write(structure.kind, unit);
  return {{"connectivity", write(structure.connectivity)},
          {"radial_correlation", write(structure.radial_correlation)},
          {"chords", write(structure.chords)},
          {"local_thickness", write(structure.local_thickness)},
          {"intrusion", write(structure.intrusion)},
          {"windows", write(structure.windows)}};
}

Json json_of(const std::vector<PhaseFraction>& phases) {
  const auto phase = [](const PhaseFraction& item) {
    return Json{{"value", item.value}, {"fraction", item.fraction}};
  };
  return phases.empty() ? Json() : column(phases, phase);
}

Json json_of(const ValueStatistics& statistics) {
  const std::size_t channels = statistics.channels.size();
  Json matrix = Json::array();
  for (std::size_t i = 0; i < channels * channels; ++i) {
    matrix[i / channels].push_back(statistics.channel_correlations[i]);
  }
  return {{"phase_fractions", json_of(statistics.phases)},
          {"channels", column(statistics.channels, [](const auto& item) { return json_of(item); })},
          {"channel_correlations", matrix}};
}

}  // namespace lithify
