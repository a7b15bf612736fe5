#include "lithify/synthesis/networks/glow_parameters.h"

#include <ATen/ops/linalg_lu.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <format>

namespace lithify::networks {
namespace {

std::string full_name(std::int64_t level, std::string_view name) {
  return std::format("{}.{}", level, name);
}

/// Glow multiplies the layers that start at zero by exp(3 g), so that they can grow quickly.
at::Tensor gain(const at::Tensor& log_gain) { return (3 * log_gain).exp(); }

}  // namespace

Parameters blank_glow_parameters(const rockflow::Architecture& architecture) {
  const std::int64_t steps = architecture.depth;
  const std::int64_t hidden = architecture.hidden;
  Parameters parameters;
  for (std::int64_t level = 0; level < architecture.levels; ++level) {
    const auto fixed = [&](std::string_view name, at::IntArrayRef shape) {
      return parameters[full_name(level, name)] = at::zeros(shape);
    };
    const auto trained = [&](auto name, at::IntArrayRef shape) {
      fixed(name, shape).requires_grad_();
    };
    const std::int64_t width = architecture.width(level);
    const std::int64_t kept = width / 2;
    trained("actnorm.shift", {steps, width});
    trained("actnorm.log_scale", {steps, width});
    fixed("mixing.permutation", {steps, width, width});
    fixed("mixing.sign", {steps, width});
    trained("mixing.triangles", {steps, width, width});
    trained("mixing.log_diagonal", {steps, width});
    trained("first.kernel", {steps, 9 * kept, hidden});
    trained("first.shift", {steps, hidden});
    trained("first.log_scale", {steps, hidden});
    trained("second.kernel", {steps, hidden, hidden});
    trained("second.shift", {steps, hidden});
    trained("second.log_scale", {steps, hidden});
    trained("last.kernel", {steps, width, 9 * hidden});
    trained("last.bias", {steps, width});
    trained("last.log_gain", {steps, width});
    const std::int64_t moments = 2 * architecture.latent_width(level);
    if (level < architecture.levels - 1) trained("prior.kernel", {9 * kept, moments});
    trained("prior.bias", {moments});
    trained("prior.log_gain", {moments});
  }
  return parameters;
}

Parameters random_glow_parameters(const rockflow::Architecture& architecture, RandomKey key) {
  Parameters parameters = blank_glow_parameters(architecture);
  for (std::int64_t level = 0; level < architecture.levels; ++level) {
    const auto get = [&](auto name) { return parameters.at(full_name(level, name)).detach(); };
    const auto randomise = [&](const at::Tensor& kernel, RandomKey draw) {
      kernel.copy_(random_normal(kernel.sizes(), draw) / std::sqrt(kernel.size(1)));
    };
    randomise(get("first.kernel"), key[level][0]);
    randomise(get("second.kernel"), key[level][1]);
    const auto [rotation, unused] =
        at::linalg_qr(random_normal(get("mixing.triangles").sizes(), key[level][2]));
    const auto [permutation, lower, upper] = at::linalg_lu(rotation);
    get("mixing.permutation").copy_(permutation);
    get("mixing.triangles").copy_(lower.tril(-1) + upper.triu(1));
    get("mixing.sign").copy_(upper.diagonal(0, 1, 2).sign());
    get("mixing.log_diagonal").copy_(upper.diagonal(0, 1, 2).abs().log());
  }
  return parameters;
}

GlowLevel assemble_level(const Parameters& parameters, std::int64_t level, Range steps) {
  const auto whole = [&](auto name) { return parameters.at(full_name(level, name)); };
  const auto get = [&](auto name) {
    const at::Tensor all = whole(name);
    return steps.size() == all.size(0) ? all : all.slice(0, steps.begin, steps.end);
  };
  // As the product P L U, the mixing stays invertible and its determinant is that of U's diagonal.
  const at::Tensor diagonal = get("mixing.sign") * get("mixing.log_diagonal").exp();
  const at::Tensor lower = get("mixing.triangles").tril(-1) + at::ones_like(diagonal).diag_embed();
  const at::Tensor upper = get("mixing.triangles").triu(1) + diagonal.diag_embed();
  const at::Tensor mixing =
      get("mixing.permutation").bmm(lower).bmm(upper) * get("actnorm.log_scale").exp().unsqueeze(1);
  const at::Tensor first_scale = get("first.log_scale").exp();
  const at::Tensor second_scale = get("second.log_scale").exp();
  const at::Tensor last_gain = gain(get("last.log_gain"));
  const at::Tensor last_kernel = get("last.kernel") * last_gain.unsqueeze(2);

  const auto mixings = mixing.unbind();
  const auto offsets = mixing.bmm(get("actnorm.shift").unsqueeze(2)).unbind();
  const auto firsts = (get("first.kernel") * first_scale.unsqueeze(1)).unbind();
  const auto first_biases = (get("first.shift") * first_scale).unbind();
  const auto seconds = (get("second.kernel") * second_scale.unsqueeze(1)).unbind();
  const auto second_biases = (get("second.shift") * second_scale).unbind();
  const auto lasts = last_kernel.view({steps.size(), -1, first_scale.size(1)}).unbind();
  const auto last_biases = (get("last.bias") * last_gain).unbind();

  GlowLevel result;
  for (std::int64_t i = 0; i < steps.size(); ++i) {
    result.steps.push_back(
        {mixings[i],
         offsets[i],
         {firsts[i], first_biases[i], seconds[i], second_biases[i], lasts[i], last_biases[i]}});
  }
  result.mixing_log_determinant = (get("mixing.log_diagonal") + get("actnorm.log_scale")).sum();
  const at::Tensor prior_gain = gain(whole("prior.log_gain"));
  result.prior_bias = whole("prior.bias") * prior_gain;
  if (parameters.contains(full_name(level, "prior.kernel"))) {
    result.prior_kernel = whole("prior.kernel") * prior_gain;
  }
  return result;
}

at::Tensor step_parameter(const Parameters& parameters, std::int64_t level, std::int64_t step,
                          std::string_view name) {
  return parameters.at(full_name(level, name)).detach()[step];
}

}  // namespace lithify::networks
