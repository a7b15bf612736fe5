#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "lithify/core/image.h"
#include "lithify/image/sample_mask.h"

namespace lithify {

/// One 2D image and the pores found in it.
struct PoreSection {
  std::string name{};
  std::string rule{};  ///< Which pixels were taken as pore.
  std::optional<double> pixel_size_um{};
  Components pores{};
  std::optional<SampleMask> inside{};  ///< Empty if every pixel is sample.
  std::int64_t first_row = 0;          ///< Of its pores in the table of all sections.
  std::int64_t input = 0;              ///< Which of the input files it came from.

  /// The section for display, in 8 bits, `reduction` times smaller. Empty for a ready-made mask.
  std::optional<Image> picture{};
  std::int64_t reduction = 1;

  std::int64_t sample_pixels() const { return inside ? inside->count() : pores.shape.size(); }
};

/// The share of the sample in all the sections that is pore.
inline double porosity_of(std::span<const PoreSection> sections) {
  double pore = 0;
  double all = 0;
  for (const PoreSection& section : sections) {
    pore += static_cast<double>(area_of(section.pores.runs));
    all += static_cast<double>(section.sample_pixels());
  }
  return pore / all;
}

}  // namespace lithify
