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

  /// The gradient for each trained parameter and, last, the loss itself. Those of several parts of
  /// a batch can be found on separate threads and added up.
  std::vector<at::Tensor> differentiate(const at::Tensor& loss) const;

  /// Descends a result of `differentiate`, and returns its loss. If any of it is not finite,
  /// changes nothing and returns NaN.
  at::Tensor step(std::vector<at::Tensor> gradients);

  void forget_history();

  /// The tensors themselves, by names that no parameter has.
  Parameters history() const;

 private:
  std::vector<at::Tensor> trained_, means_, squares_;
  at::Tensor rate_, steps_;
};

}  // namespace lithify::networks
