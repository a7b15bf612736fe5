#pragma once

#include <vector>

#include "lithify/synthesis/networks/parameters.h"

namespace lithify::networks {

/// Adam (Kingma and Ba, 2015) with the gradient's norm clipped. All of its state is on the
/// parameters' device and a step never waits for it, so a step can be part of a CUDA graph.
class Adam {
 public:
  explicit Adam(const Parameters& parameters);

  void set_rate(double rate);

  /// Descends `loss` and returns it. If it or its gradient is not finite, changes nothing and
  /// returns NaN.
  at::Tensor step(const at::Tensor& loss);

  void forget_history();

 private:
  std::vector<at::Tensor> trained_, means_, squares_;
  at::Tensor rate_, steps_;
};

}  // namespace lithify::networks
