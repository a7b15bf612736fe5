#pragma once

#include "lithify/synthesis/solid/grain_field.h"
#include "lithify/synthesis/solid/noise_field.h"
#include "lithify/synthesis/solid/recipe.h"

namespace lithify::solid {

/// The planes that the networks see. Saved weights depend on their order and on their definitions.
namespace input {

inline constexpr std::int64_t grains = 0;
inline constexpr std::int64_t fine_grains = grains + GrainField::planes;
inline constexpr std::int64_t noise = fine_grains + GrainField::planes;
/// Voxels. Their ratios are far from simple, so that no two lattices line up.
inline constexpr std::array noise_steps{1.27, 1.43, 2.15, 2.35, 4.1, 4.45};
inline constexpr std::int64_t coarse_noise = noise + noise_steps.size();
inline constexpr std::array coarse_noise_steps{0.19, 0.23, 0.33, 0.55};  ///< Grains.
inline constexpr std::int64_t layers =
    coarse_noise + coarse_noise_steps.size();  ///< Stretched much further.
inline constexpr std::int64_t white = layers + 1;
inline constexpr std::int64_t for_phases = white + 1;

/// Only shades see these: the first phase's field at two widths of its edge, and more white noise.
inline constexpr std::int64_t edge = for_phases;
inline constexpr std::int64_t more_white = edge + 2;
constexpr std::int64_t for_shades(std::int64_t channels) { return more_white + channels; }

}  // namespace input

/// All the random fields of one volume, within a box.
class Fields {
 public:
  /// Along an axis with a `period` other than 0, they repeat after that many voxels.
  Fields(const Scales& scales, const Box& box, RandomKey key, const Shape& period = {});

  /// Fills a patch that is as high and as wide as the box. Slices are quickest in ascending order.
  void draw(std::int64_t z, Patch& patch);

 private:
  Box box_;
  RandomKey key_;
  ByAxis<Ruler> voxels_;
  std::vector<GrainField> grains_;
  std::vector<NoiseField> noise_;
};

/// Throws InputError, naming the nearest size that can, unless the fields can repeat with this
/// period at nearly their own scale.
void check_period(const Scales& scales, const Shape& period);

}  // namespace lithify::solid
