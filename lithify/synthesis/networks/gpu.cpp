#include "lithify/synthesis/networks/gpu.h"

#ifdef LITHIFY_WITH_CUDA
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>

#include <memory>
#endif

namespace lithify::networks {

Precision fastest_on_gpu() {
#ifdef LITHIFY_WITH_CUDA
  constexpr int ampere = 8;
  int generation = 0;
  C10_CUDA_CHECK(cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor,
                                        c10::cuda::current_device()));
  if (generation >= ampere) return Precision::bfloat16;
#endif
  return Precision::float32;
}

std::function<void()> replayed(std::function<void()> work, [[maybe_unused]] Device device) {
#ifdef LITHIFY_WITH_CUDA
  if (device == Device::cuda) {
    return [work = std::move(work), graph = std::make_shared<at::cuda::CUDAGraph>(),
            stream = c10::cuda::getStreamFromPool(), recorded = false]() mutable {
      if (recorded) return graph->replay();
      c10::cuda::device_synchronize();
      const c10::cuda::CUDAStreamGuard on_stream(stream);
      work();  // also lets cuDNN and cuBLAS set themselves up, which cannot be recorded
      stream.synchronize();
      graph->capture_begin();
      work();
      graph->capture_end();
      recorded = true;
    };
  }
#endif
  return work;
}

}  // namespace lithify::networks
