// Prints the best time of each library step, for measure.py to set beside its peers'.
// Every measure starts from a mask of bytes, as the peers do, and so pays for packing it.

#include <iostream>

#include "benchmarks/time_step.h"
#include "lithify/image/median.h"
#include "lithify/image/threshold.h"
#include "lithify/image/values.h"
#include "lithify/io/image_file.h"
#include "lithify/measure/correlation.h"
#include "lithify/measure/minkowski.h"

namespace lithify {
namespace {

void time_steps(const char* rock_path, const char* gray_path) {
  const Mask pores = mask_between(read_image(rock_path).image, 0, 0);
  const StackKind kind = detect_stack_kind(pores);
  time_step("read", [&] { read_image(rock_path); });
  time_step("porosity", [&] { porosity(pores); });
  time_step("Euler number", [&] { euler_number(count_cells(pores, kind)); });
  time_step("surface", [&] { specific_surface(count_cells(pores, kind)); });
  time_step("correlation", [&] { two_point_correlation(pores, kind, 128); });
  time_step("chord length", [&] { chord_length(pores, kind); });
  time_step("phase changes", [&] { phase_changes(pores, kind); });

  const Image gray = read_image(gray_path).image;
  const Image floats = to_float32(gray);
  const Mask dark = mask_between(gray, 0, 127);
  time_step("Otsu, uint8", [&] { otsu_threshold(gray); });
  time_step("Otsu, float32", [&] { otsu_threshold(floats); });
  time_step("median 1, uint8", [&] { median_filter(gray, 1); });
  time_step("median 1, float32", [&] { median_filter(floats, 1); });
  time_step("median 2, float32", [&] { median_filter(floats, 2); });
  time_step("median 2, mask", [&] { median_filter(dark, 2); });
}

}  // namespace
}  // namespace lithify

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "usage: time_steps SEGMENTED_IMAGE GRAY_IMAGE\n";
    return 2;
  }
  try {
    lithify::time_steps(words[1], words[2]);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
