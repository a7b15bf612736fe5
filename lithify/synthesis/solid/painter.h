#pragma once

#include <optional>

#include "lithify/synthesis/solid/fields.h"
#include "lithify/synthesis/solid/perceptron.h"

namespace lithify::solid {

/// The names of a model's tensors.
inline constexpr const char* phase_weights = "phases";
inline constexpr const char* shade_weights = "shades";

/// A field for each phase but the last.
inline Perceptron::Size phase_network_size(const Recipe& recipe) {
  return {input::for_phases, recipe.field_count()};
}

/// A shade for each phase and channel, in that order.
inline Perceptron::Size shade_network_size(const Recipe& recipe) {
  return {input::for_shades(recipe.channels()), std::ssize(recipe.phases) * recipe.channels()};
}

/// One slice at each step from the random fields to its phases and shades.
struct Canvas {
  Canvas(const Recipe& recipe, std::int64_t height, std::int64_t width);

  Patch inputs;
  Patch fields;
  std::vector<std::uint8_t> phases;  ///< Row by row.
  std::optional<Patch> shades;
};

/// From the fields, by the recipe's levels. Only fields from `first` on are asked.
void mark_phases(const Patch& fields, const Recipe& recipe, std::vector<std::uint8_t>& phases,
                 std::int64_t first = 0);

/// Shows the shade network where the first phase's edge is.
void mark_edges(const Recipe& recipe, Canvas& canvas);

/// The trained networks.
class Painter {
 public:
  /// Throws InputError if the weights do not fit the recipe.
  Painter(const Recipe& recipe, const Tensors& weights);

  void find_fields(Canvas& canvas) const { phases_.apply(canvas.inputs, canvas.fields); }

  /// Phases, and any shades, from the fields.
  void finish(const Recipe& recipe, Canvas& canvas) const;

 private:
  Perceptron phases_;
  std::optional<Perceptron> shades_;
};

}  // namespace lithify::solid
