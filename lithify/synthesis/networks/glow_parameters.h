#pragma once

#include <vector>

#include "lithify/synthesis/networks/coupling_network.h"
#include "lithify/synthesis/networks/parameters.h"
#include "lithify/synthesis/rockflow/architecture.h"

namespace lithify::networks {

/// A step as it is applied, with each actnorm folded into the matrix beside it.
struct GlowStep {
  at::Tensor mixing;  ///< The invertible 1 x 1 convolution.
  at::Tensor offset;  ///< Added after mixing; one column.
  CouplingWeights network;
};

struct GlowLevel {
  std::vector<GlowStep> steps;
  at::Tensor mixing_log_determinant;  ///< Of all its steps, for one pixel.
  at::Tensor prior_kernel;            ///< Undefined at the top, where nothing conditions the prior.
  at::Tensor prior_bias;              ///< The means, then the log-deviations.
};

/// All zeros, on the CPU. Level 2's are named "2.actnorm.shift" and so on. Each tensor holds all of
/// a level's steps, so that assembling and optimising take a few large operations.
Parameters blank_glow_parameters(const rockflow::Architecture& architecture);

/// Random rotations for mixing, and couplings that ignore their input until they are trained.
Parameters random_glow_parameters(const rockflow::Architecture& architecture, RandomKey key);

/// Some of a level's steps, differentiable with respect to the parameters.
GlowLevel assemble_level(const Parameters& parameters, std::int64_t level, Range steps);

/// One step's part of a parameter, as a view that can be written to.
at::Tensor step_parameter(const Parameters& parameters, std::int64_t level, std::int64_t step,
                          std::string_view name);

}  // namespace lithify::networks
