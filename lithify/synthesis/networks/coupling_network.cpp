#include "lithify/synthesis/networks/coupling_network.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/conv_transpose2d.h>
#include <ATen/ops/cudnn_convolution_relu.h>

namespace lithify::networks {
namespace {

at::Tensor as_filters(const at::Tensor& kernel, std::int64_t side) {
  return kernel.t().reshape({kernel.size(1), -1, side, side});
}

at::Tensor hidden_layer(const at::Tensor& x, const at::Tensor& filters, const at::Tensor& bias) {
  const std::int64_t padding = filters.size(2) / 2;
  if (x.is_cuda() && !at::GradMode::is_enabled()) {  // one kernel, but it has no derivative
    return at::cudnn_convolution_relu(x, filters, bias, {1, 1}, {padding, padding}, {1, 1}, 1);
  }
  return at::conv2d(x, filters, bias, 1, padding).relu_();
}

}  // namespace

at::Tensor plain_coupling(const at::Tensor& x, const CouplingWeights& weights,
                          Precision precision) {
  const at::ScalarType type = precision == Precision::bfloat16 ? at::kBFloat16 : x.scalar_type();
  const auto convert = [](const at::Tensor& tensor, at::ScalarType to, at::MemoryFormat format) {
    return tensor.to(to, /*non_blocking=*/false, /*copy=*/true, format);
  };
  const auto operand = [&](const at::Tensor& tensor) {
    return convert(tensor, type, at::MemoryFormat::ChannelsLast);
  };
  at::Tensor h = operand(x.transpose(0, 1));
  h = hidden_layer(h, operand(as_filters(weights.first, 3)), weights.first_bias.to(type));
  h = hidden_layer(h, operand(as_filters(weights.second, 1)), weights.second_bias.to(type));
  h = at::conv_transpose2d(h, operand(as_filters(weights.last, 3)), {}, 1, 1);
  return convert(h.transpose(0, 1), x.scalar_type(), at::MemoryFormat::Contiguous) +
         weights.last_bias.view({-1, 1, 1, 1});
}

at::Tensor convolve(const at::Tensor& x, const at::Tensor& kernel, const at::Tensor& bias) {
  return at::conv2d(x.transpose(0, 1), as_filters(kernel, 3), bias, 1, 1).transpose(0, 1);
}

}  // namespace lithify::networks
