#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "lithify/core/random.h"
#include "lithify/io/safetensors.h"
#include "lithify/synthesis/solid/patch.h"

namespace lithify::solid {

/// A network that sees one pixel at a time: two layers of ReLUs, beside a direct linear path.
class Perceptron {
 public:
  struct Size {
    std::int64_t inputs;  ///< Both are rounded up to a multiple of 4.
    std::int64_t outputs;
  };

  /// All weights and biases in one list, and so also a gradient.
  using Weights = std::vector<float>;

  /// The rows and columns of each matrix in that list.
  static std::array<std::array<std::int64_t, 2>, 6> layer_shapes(const Size& size);

  /// Random hidden layers whose effect starts small, and no direct path. The second list is the
  /// usual size of each weight, in proportion to `gains` for those that take an input.
  static std::pair<Weights, Weights> initial_weights(const Size& size, std::span<const float> gains,
                                                     RandomKey key);

  /// Where in the list the direct weight from an input to an output is.
  static std::int64_t direct_index(const Size& size, std::int64_t output, std::int64_t input);

  /// Throws InputError unless there are as many weights as the size needs.
  Perceptron(const Size& size, std::span<const float> weights);

  /// Inputs beyond the network's are ignored.
  void apply(const Patch& inputs, Patch& outputs) const;

  /// Adds the gradient for a loss whose derivatives by the outputs are `slopes`. Each matrix has a
  /// column for each pixel.
  void add_gradient(const networks::Matrix& inputs, const networks::Matrix& slopes,
                    Weights& gradient) const;

 private:
  struct Hidden;
  void find_hidden(const networks::Matrix& inputs, Hidden& hidden) const;

  networks::Matrix direct_, first_, second_, last_;
  std::vector<float> biases_;  ///< Of the first layer and the second.
};

}  // namespace lithify::solid
