#include "lithify/synthesis/networks/adam.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/_foreach_zero.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/stack.h>
#include <torch/csrc/autograd/autograd.h>

#include <limits>
#include <ranges>

namespace lithify::networks {

Adam::Adam(const Parameters& parameters) {
  for (const at::Tensor& parameter : std::views::values(parameters)) {
    if (!parameter.requires_grad()) continue;
    trained_.push_back(parameter);
    means_.push_back(parameter.new_zeros(parameter.sizes()));
    squares_.push_back(parameter.new_zeros(parameter.sizes()));
  }
  rate_ = trained_.front().new_zeros({});
  steps_ = trained_.front().new_zeros({});
}

void Adam::set_rate(double rate) { rate_.fill_(rate); }

std::vector<at::Tensor> Adam::differentiate(const at::Tensor& loss) const {
  std::vector<at::Tensor> gradients = torch::autograd::grad({loss}, trained_);
  for (at::Tensor& gradient : gradients) gradient = gradient.contiguous();
  gradients.push_back(loss.detach());
  return gradients;
}

at::Tensor Adam::step(std::vector<at::Tensor> gradients) {
  const at::NoGradGuard no_gradients;
  const at::Tensor loss = gradients.back();
  gradients.pop_back();
  const at::Tensor norm = at::stack(at::_foreach_norm(gradients)).norm();
  const at::Tensor finite = (norm + loss).isfinite();
  steps_ += finite;
  at::_fused_adam_(trained_, gradients, means_, squares_, {}, std::vector(trained_.size(), steps_),
                   rate_, /*beta1=*/0.9, /*beta2=*/0.99, /*weight_decay=*/0, /*eps=*/1e-8,
                   /*amsgrad=*/false, /*maximize=*/false, /*grad_scale=*/norm.clamp_min(1),
                   /*found_inf=*/finite.logical_not().to(at::kFloat));
  return loss.where(finite, std::numeric_limits<double>::quiet_NaN());
}

Parameters Adam::history() const {
  Parameters history{{"adam/steps", steps_.view({1})}};
  for (std::size_t i = 0; i < trained_.size(); ++i) {
    history["adam/means/" + std::to_string(i)] = means_[i];
    history["adam/squares/" + std::to_string(i)] = squares_[i];
  }
  return history;
}

void Adam::forget_history() {
  at::_foreach_zero_(means_);
  at::_foreach_zero_(squares_);
  steps_.zero_();
}

}  // namespace lithify::networks
