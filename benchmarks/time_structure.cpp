// Prints the best time of each structure measure and then its values, for structure.py to set
// beside PoreSpy's. Every measure starts from a mask of bytes, and so pays for packing it.

#include <cmath>
#include <fstream>
#include <iostream>
#include <utility>

#include "benchmarks/time_step.h"
#include "lithify/io/image_file.h"
#include "lithify/measure/ball_cover.h"
#include "lithify/measure/invasion.h"
#include "lithify/measure/structure.h"

namespace lithify {
namespace {

template <class T>
void print_values(std::string_view name, const std::vector<T>& values) {
  std::cout << name << '=';
  for (const T value : values) std::cout << std::format("{} ", value);
  std::cout << '\n';
}

void print_sizes(const std::string& name, const SizeDistribution& sizes) {
  print_values(name + " radius", sizes.radius);
  print_values(name + " share", sizes.share);
}

/// getrusage would include the memory of the program that started this one.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

/// PoreSpy rounds each distance down to whole voxels first.
void print_with_whole_radii(const PackedMask& pores, StackKind kind) {
  DistanceMap distances(pores, kind, {});
  for (std::int64_t i = 0; i < distances.index_count(); ++i) {
    const float radius = std::floor(std::sqrt(distances[i]));
    distances[i] = radius * radius;
  }
  InscribedBalls balls(pores, distances, {});
  print_sizes("whole thickness", ball_cover(pores, balls, "", {}));
  print_sizes("whole intrusion",
              invade(pores, std::move(distances), std::move(balls), {}, {}).throats);
}

void time_structure(const char* path, std::int64_t max_lag) {
  const Mask pores = read_image(path).image;
  const Shape& shape = pores.shape();
  const StackKind kind = shape.z > 1 ? StackKind::volume : StackKind::sections;
  const PackedMask packed(pores);
  const StructureOptions options{.max_lag = max_lag};
  const double before = peak_bytes();

  bool is_first = true;
  time_step("all parts", [&] {
    measure_structure(packed, kind, {}, options);
    if (std::exchange(is_first, false)) print_values<double>("bytes", {peak_bytes() - before});
  });
  print_values<double>("bound", {structure_memory(shape, kind, packed.pore_count(), options)});

  RadialCorrelation correlation;
  Chords runs;
  SizeDistribution thickness;
  Intrusion mercury;
  time_step("two-point", [&] { correlation = radial_correlation(pores, kind, {}, max_lag); });
  time_step("chords", [&] { runs = chords(pores, kind, {}, max_lag); });
  time_step("thickness", [&] { thickness = local_thickness(pores, kind); });
  time_step("intrusion", [&] { mercury = intrusion(pores, kind); });

  print_values("distance", correlation.distance);
  print_values("probability", correlation.probability);
  for (const Axis axis : all_axes) {
    if (const auto& along = runs[axis])
      print_values(std::format("chords {}", to_string(axis)), along->counts);
  }
  print_sizes("thickness", thickness);
  print_sizes("intrusion", mercury.throats);
  print_with_whole_radii(packed, kind);
}

}  // namespace
}  // namespace lithify

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "usage: time_structure BOOLEAN_IMAGE MAX_LAG\n";
    return 2;
  }
  try {
    lithify::time_structure(words[1], std::stoll(words[2]));
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
