#pragma once

// RockFlow: Anderson, Guan, Vega, Aryana and Kovscek, "RockFlow: Fast Generation of Synthetic
// Source Rock Images Using Generative Flow Models" (2020). A Glow learns 2D slices, and a path
// through its latent space strings them into a volume.

#include <cstdint>
#include <string_view>
#include <vector>

#include "lithify/synthesis/rockflow/architecture.h"
#include "lithify/synthesis/tone.h"

namespace lithify::rockflow {

enum class Preset {
  compact,  ///< Trains in minutes on a CPU, and keeps porosity and isotropy.
  paper,    ///< The published model, with its pre- and post-processing.
};

struct Settings {
  Preset preset = Preset::compact;
  Architecture architecture{};
  std::int64_t patch = 64;  ///< Pixels a side.
  std::int64_t batch = 8;   ///< Patches a step.
  double rate = 8e-3;
  std::int64_t margin = 4;  ///< Pixels cut from a decoded slice's sides, where padding shows.

  static Settings of(Preset preset);

  /// Throws InputError unless a model can be trained with these.
  void check() const;
};

enum class Interpolation {
  smooth,   ///< Each latent is a Gaussian process along z, so every slice is a true sample.
  anchors,  ///< As published: straight lines between independent slices.
};

/// How fields become image values.
enum class Tone {
  histogram,  ///< Gray, with the training images' histogram.
  linear,     ///< Gray, as the flow made it.
  porosity,   ///< Two phases, with the training images' porosity on average.
  otsu,       ///< Two phases, by Otsu's threshold.
};

std::string_view to_string(Preset preset);
std::string_view to_string(Interpolation interpolation);
std::string_view to_string(Tone tone);

/// How a volume is drawn from a trained flow.
struct Sampling {
  Interpolation interpolation = Interpolation::smooth;
  std::int64_t anchor_spacing = 1;  ///< Slices.
  double temperature = 1;           ///< Multiplies the latents.
  double median_radius = 0;         ///< Voxels.
  Tone tone = Tone::histogram;

  bool segments() const { return tone == Tone::porosity || tone == Tone::otsu; }
  bool operator==(const Sampling&) const = default;
};

struct CalibratedTone {
  Sampling sampling;
  std::vector<ToneCurve> curves;  ///< For each channel.
};

/// The Matérn 5/2 process that the latents of one level follow along z.
struct Process {
  double length = 1;     ///< Slices.
  double deviation = 1;  ///< At a temperature of 1.
};

/// What is fitted once training ends.
struct Calibration {
  std::vector<Process> processes;  ///< For each level, finest first.
  std::vector<double> mixing;     ///< Of the channels in smooth volumes, row-major; empty for none.
  std::int64_t pilot_voxels = 0;  ///< How many to decode for a tone that is not stored.
  std::vector<CalibratedTone> tones;  ///< For each preset's sampling.
};

}  // namespace lithify::rockflow
