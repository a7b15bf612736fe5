#include "lithify/comparison/profile.h"

#include <cmath>
#include <format>
#include <limits>

#include "lithify/core/stage.h"
#include "lithify/image/known_spacing.h"
#include "lithify/image/values.h"
#include "lithify/measure/correlation.h"
#include "lithify/measure/minkowski.h"
#include "lithify/measure/structure.h"
#include "lithify/measure/value_statistics.h"

namespace lithify {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

std::vector<double> steps(std::size_t count, double step, double first = 0) {
  std::vector<double> x(count);
  for (std::size_t i = 0; i < count; ++i) x[i] = first + step * i;
  return x;
}

/// Where a falling curve first reaches `level`. Its last x if it never does.
double first_fall_to(const std::vector<double>& x, const std::vector<double>& y, double level) {
  for (std::size_t i = 1; i < y.size(); ++i) {
    if (y[i] <= level) return std::lerp(x[i - 1], x[i], (y[i - 1] - level) / (y[i - 1] - y[i]));
  }
  return x.empty() ? undefined : x.back();
}

class Profiler {
 public:
  Profiler(const Image& piece, StackKind kind, const ProfileOptions& options)
      : kind_(kind),
        is_volume_(kind == StackKind::volume),
        is_physical_(options.in_micrometres),
        spacing_(is_physical_ ? known_spacing(piece.voxel_size(), kind).value_or(Spacing())
                              : Spacing()),
        length_(is_physical_ ? "µm" : "voxels"),
        power_(is_physical_ ? "µm" : "voxel"),
        max_lag_(std::min<std::int64_t>(128, std::max(piece.shape().y, piece.shape().x) / 3)) {}

  const Profile& profile() const { return profile_; }

  void add_phases(const Image& piece, const std::vector<double>& phases) {
    const std::vector<ValueCount> counts = count_values(piece, most_labels);
    for (const double phase : phases) {
      const auto found = std::ranges::find(counts, phase, &ValueCount::value);
      add({std::format("phase_{}", phase), std::format("Fraction of phase {}", phase), "",
           "Values"},
          found == counts.end() ? 0 : static_cast<double>(found->count) / piece.shape().size());
    }
  }

  void add_shades(const Image& piece) {
    const ValueStatistics values = value_statistics(piece, kind_, max_lag_);
    const std::int64_t count = piece.channels();
    for (std::int64_t c = 0; c < count; ++c) {
      add_channel(values.channels[c], count > 1 ? std::format("_{}", c) : "",
                  count > 1 ? std::format(", channel {}", c) : "");
      for (std::int64_t other = 0; other < c; ++other) {
        add({std::format("channel_correlation_{}_{}", other, c),
             std::format("Correlation of channels {} and {}", other, c), "", "Values"},
            values.channel_correlations[other * count + c]);
      }
    }
  }

  void add_structure(const PackedMask& pores, const Monitor& monitor) {
    const StructureOptions options{.parts = {.connectivity = is_volume_, .intrusion = is_volume_},
                                   .max_lag = max_lag_};
    const Structure structure = measure_structure(pores, kind_, spacing_, options, monitor);
    const CellCounts cells = count_cells(pores, kind_);
    const double share = porosity(pores);
    const double size = cells.cells * spacing_.y * spacing_.x * (is_volume_ ? spacing_.z : 1);
    add({"porosity", "Porosity", "", "Shape"}, share);
    add({"specific_surface", "Specific surface", "per " + power_, "Shape"},
        specific_surface(cells, spacing_));
    if (is_volume_) {
      add({"mean_breadth_density", "Mean breadth", "per " + power_ + "²", "Shape"},
          mean_breadth(cells, spacing_) / size);
    }
    if (structure.radial_correlation) add_correlation(*structure.radial_correlation, pores);
    if (structure.chords) add_chords(*structure.chords);
    if (structure.local_thickness) add_pore_sizes(*structure.local_thickness);
    if (structure.windows) add_windows(*structure.windows);
    add({"euler_density", is_volume_ ? "Euler number" : "Euler number of sections",
         "per " + power_ + (is_volume_ ? "³" : "²"), is_volume_ ? "Connectivity" : "Shape", false,
         is_volume_},
        euler_number(cells) / size);
    if (structure.connectivity) add_connectivity(*structure.connectivity, share);
    if (structure.intrusion) add_intrusion(*structure.intrusion);
  }

  void add_transport(const PackedMask& pores, const TransportOptions& options,
                     const Monitor& monitor) {
    const Transport transport = solve_transport(pores, spacing_, options, monitor);
    const auto add_each_axis = [&](const Quantity& quantity, auto member, double factor) {
      for (const Axis axis : all_axes) {
        const std::optional<AxisTransport>& result = transport[axis];
        if (!options.axes[axis]) continue;
        add(along_axis(quantity, axis), result ? *result.*member * factor : undefined);
      }
    };
    add_each_axis({"formation_factor", "Formation factor", "", "Transport", true, true},
                  &AxisTransport::formation_factor, 1);
    add_each_axis(
        {"permeability", "Permeability", is_physical_ ? "mD" : "voxel²", "Transport", true, true},
        &AxisTransport::permeability, is_physical_ ? millidarcies_per_um2 : 1);
  }

 private:
  void add(const Quantity& quantity, double value) {
    profile_.readings.push_back({quantity, value});
  }
  void add(const Curve& curve) { profile_.curves.push_back(curve); }
  std::string in_length(std::string_view what) const {
    return std::format("{} ({})", what, length_);
  }

  std::vector<Axis> axes() const {
    return {all_axes.begin() + (is_volume_ ? 0 : 1), all_axes.end()};
  }

  /// A section's axes are called by how it is seen, since it may lie in any plane.
  template <class Named>
  Named along_axis(Named named, Axis axis) const {
    const std::string_view in_section = axis == Axis::y ? "vertical" : "horizontal";
    named.key += std::format("_{}", is_volume_ ? to_string(axis) : in_section);
    named.label +=
        is_volume_ ? std::format(" along {}", to_string(axis)) : std::format(" ({})", in_section);
    return named;
  }

  void add_channel(const ChannelValues& values, const std::string& key, const std::string& label) {
    add({"mean_value" + key, "Mean value" + label, "", "Values"}, values.mean);
    add({"value_deviation" + key, "Deviation of values" + label, "", "Values"}, values.deviation);
    const auto& [first_edge, width, shares] = values.histogram;
    Curve histogram{{"histogram" + key, "Histogram" + label, "Value", "Share per unit of value"},
                    steps(shares.size() + 2, width, first_edge - width / 2),
                    {0}};
    for (const double share : shares) histogram.y.push_back(share / width);
    histogram.y.push_back(0);
    add(histogram);
    for (const Axis axis : axes()) {
      const std::vector<double>& y = values.autocorrelation[axis];
      const std::vector<double> x = steps(y.size(), along(spacing_, axis));
      add(along_axis(Quantity{"value_correlation_length" + key,
                              "Correlation length of values" + label, length_, "Values"},
                     axis),
          first_fall_to(x, y, std::exp(-1)));
      add({along_axis(CurveKind{"autocorrelation" + key, "Autocorrelation" + label,
                                in_length("Lag"), "Correlation"},
                      axis),
           x, y});
    }
  }

  void add_correlation(const RadialCorrelation& radial, const PackedMask& pores) {
    const double share = porosity(pores);
    const double level = std::lerp(share * share, share, std::exp(-1));
    add({"correlation_length", "Correlation length", length_, "Shape"},
        first_fall_to(radial.distance, radial.probability, level));
    const CurveKind kind{"two_point_correlation", "Two-point correlation", in_length("Lag"),
                         "Probability"};
    add({kind, radial.distance, radial.probability});
    const TwoPointCorrelation directional = two_point_correlation(pores, kind_, max_lag_);
    for (const Axis axis : axes()) {
      const std::vector<double>& y = along(directional, axis);
      add({along_axis(kind, axis), steps(y.size(), along(spacing_, axis)), y});
    }
  }

  void add_chords(const Chords& chords) {
    ByAxis<AxisChords> each;
    for (const Axis axis : axes()) {
      each[axis] = chords[axis].value_or(AxisChords());
      add(along_axis(Quantity{"chord_length", "Mean chord", length_, "Shape"}, axis),
          each[axis].mean);
    }
    for (const Axis axis : axes()) {
      if (axis == Axis::x) continue;
      Quantity ratio = along_axis(Quantity{"chord_ratio", "", "", "Shape", true}, axis);
      ratio.label = is_volume_ ? std::format("Chord ratio of {} to x", to_string(axis))
                               : "Chord ratio of vertical to horizontal";
      add(ratio, each[axis].mean / each.x.mean);
    }
    for (const Axis axis : axes()) {
      Curve lengths{along_axis(CurveKind{"chord_lengths", "Chord lengths", in_length("Length"),
                                         "Share per unit of length"},
                               axis)};
      for (const double share : each[axis].shares()) lengths.y.push_back(share / each[axis].step);
      lengths.y.push_back(0);
      lengths.x = steps(lengths.y.size(), each[axis].step);
      add(lengths);
    }
    for (const Axis axis : axes()) {
      const std::vector<double>& y = each[axis].lineal_path;
      add({along_axis(CurveKind{"lineal_path", "Lineal path", in_length("Length"), "Probability"},
                      axis),
           steps(y.size(), each[axis].step), y});
    }
  }

  void add_cumulative(const CurveKind& kind, const SizeDistribution& sizes) {
    Curve curve{kind, sizes.radius};
    for (const double radius : sizes.radius) curve.y.push_back(sizes.share_from(radius));
    curve.x.push_back(sizes.radius.empty() ? 0 : 1.01 * sizes.radius.back());
    curve.y.push_back(0);
    add(curve);
  }

  void add_pore_sizes(const SizeDistribution& sizes) {
    add({"pore_radius_median", "Median pore radius", length_, "Shape", true}, sizes.quantile(0.5));
    add({"pore_radius_90", "Pore radius, 90th percentile", length_, "Shape", true},
        sizes.quantile(0.9));
    add_cumulative({"pore_sizes", "Pore sizes", in_length("Radius"), "Share in larger pores"},
                   sizes);
  }

  void add_windows(const PorosityWindows& windows) {
    Curve curve{{"window_porosity", "Porosity between windows", in_length("Window"), "Deviation"}};
    for (const WindowPorosity& window : windows.by_size) {
      curve.x.push_back(window.size);
      curve.y.push_back(window.deviation);
    }
    add(curve);
  }

  void add_connectivity(const Connectivity& clusters, double porosity) {
    add({"isolated_share", "Isolated share of pore space", "", "Connectivity", false, true},
        clusters.isolated_porosity / porosity);
    for (const Axis axis : all_axes) {
      add(along_axis(
              Quantity{"spanning_share", "Percolating share", "", "Connectivity", false, true},
              axis),
          clusters.spanning_porosity[axis] / porosity);
    }
  }

  void add_intrusion(const Intrusion& mercury) {
    add({"throat_radius_median", "Median throat radius", length_, "Connectivity", true, true},
        mercury.throats.quantile(0.5));
    add_cumulative(
        {"intrusion", "Mercury intrusion", in_length("Throat radius"), "Saturation", true},
        mercury.throats);
  }

  StackKind kind_;
  bool is_volume_;
  bool is_physical_;
  Spacing spacing_;
  std::string length_;
  std::string power_;  ///< The unit of length, where it is raised to a power.
  std::int64_t max_lag_;
  Profile profile_;
};

}  // namespace

Profile profile_of(const Image& piece, StackKind kind, const std::optional<PoreValues>& pores,
                   const ProfileOptions& options, const Monitor& monitor) {
  Profiler profiler(piece, kind, options);
  if (!options.phases.empty()) profiler.add_phases(piece, options.phases);
  if (options.has_shades) profiler.add_shades(piece);
  if (!pores) return profiler.profile();

  const PackedMask mask(mark_pores(piece, *pores));
  const bool has_transport = options.transport && kind == StackKind::volume;
  Stage stage(monitor, "", has_transport ? 10 : 1);
  profiler.add_structure(mask, stage.next(1));
  if (has_transport) profiler.add_transport(mask, *options.transport, stage.next(9));
  return profiler.profile();
}

}  // namespace lithify
