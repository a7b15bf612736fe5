#pragma once

// What needs CUDA's own headers. Everything else runs on a GPU through LibTorch's dispatch.

#include <functional>

#include "lithify/synthesis/device.h"

namespace lithify::networks {

Precision fastest_on_gpu();

/// On a GPU, returns a function that records `work` as a CUDA graph and from then on replays it,
/// which saves launching thousands of small kernels. `work` must read and write the same tensors
/// each time, and never wait for the device. On a CPU, returns `work`.
std::function<void()> replayed(std::function<void()> work, Device device);

}  // namespace lithify::networks
