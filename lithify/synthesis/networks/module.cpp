// The shared module's side of synthesis/backend.h.

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/from_blob.h>
#include <malloc.h>

#include <algorithm>
#include <numeric>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/networks/adam.h"
#include "lithify/synthesis/networks/glow.h"
#include "lithify/synthesis/networks/gpu.h"
#include "lithify/synthesis/networks/left_factor.h"

namespace lithify::networks {
namespace {

using rockflow::Architecture;

/// Runs LibTorch code on a given number of threads, and keeps its stack traces from the user.
template <class Work>
auto with_torch(int threads, Work work) {
  struct Restore {
    int count = thread_count();
    ~Restore() { set_thread_count(count); }
  };
  const Restore restore;
  at::internal::lazy_init_num_threads();  // would otherwise override the count on its first use
  set_thread_count(threads);
  try {
    return work();
  } catch (const c10::Error& error) {
    throw std::runtime_error(error.what_without_backtrace());
  }
}

class FlowTrainer : public Trainer {
 public:
  FlowTrainer(const Architecture& architecture, const Image& first_batch, RandomKey key,
              const Hardware& hardware)
      : architecture_(architecture),
        precision_(hardware.precision),
        parameters_(move_to(random_glow_parameters(architecture, key), torch_device(hardware))),
        optimiser_(parameters_),
        batch_(view_of(first_batch).clone(at::MemoryFormat::Contiguous).to(torch_device(hardware))),
        loss_(batch_.new_zeros({})) {
    fit_actnorm(architecture, parameters_, batch_);
    step_ = replayed([this] { loss_.copy_(optimiser_.step(differentiate())); }, hardware.device);
  }

  double step(const Image& batch, double rate) override {
    return with_torch(thread_count(), [&] {
      batch_.copy_(view_of(batch));
      optimiser_.set_rate(rate);
      step_();
      return loss_.item<double>();
    });
  }

  Tensors weights() const override { return to_weights(parameters_); }

  void restore(const Tensors& weights) override {
    assign(parameters_, weights);
    optimiser_.forget_history();
  }

  Tensors state() const override { return to_weights(all_tensors()); }
  void resume(const Tensors& state) override { assign(all_tensors(), state); }

 private:
  Parameters all_tensors() const {
    Parameters all = optimiser_.history();
    all.insert(parameters_.begin(), parameters_.end());
    return all;
  }

  /// A small network spends much of a step between its coupling networks, where LibTorch uses one
  /// thread, so the threads take patches of their own. A large one does so only if that is even,
  /// and otherwise shares out each coupling network.
  std::int64_t count_parts() const {
    const std::int64_t patches = batch_.size(1);
    const bool is_small = architecture_.hidden < 128;
    const bool splits = batch_.is_cpu() && (is_small || patches % thread_count() == 0);
    return splits ? std::min<std::int64_t>(patches, thread_count()) : 1;
  }

  std::vector<at::Tensor> differentiate() const {
    const std::vector<at::Tensor> parts = batch_.tensor_split(count_parts(), 1);
    std::vector<std::vector<at::Tensor>> gradients(parts.size());
    parallel_for(std::ssize(parts), [&](std::int64_t i) {
      with_torch(thread_count(), [&] {
        const double share =
            static_cast<double>(parts[i].size(1)) / static_cast<double>(batch_.size(1));
        gradients[i] = optimiser_.differentiate(
            share * Glow(architecture_, parameters_, precision_).loss(parts[i]));
      });
    });
    // Not in place: autograd can return one tensor as the gradient of two parameters.
    for (std::size_t i = 1; i < parts.size(); ++i)
      gradients[0] = at::_foreach_add(gradients[0], gradients[i]);
    return gradients[0];
  }

  Architecture architecture_;
  Precision precision_;
  Parameters parameters_;
  Adam optimiser_;
  at::Tensor batch_, loss_;
  std::function<void()> step_;
};

class TrainedFlow : public Flow {
 public:
  TrainedFlow(const Architecture& architecture, const Parameters& parameters,
              const Hardware& hardware)
      : architecture_(architecture),
        device_(torch_device(hardware)),
        glow_(architecture, move_to(parameters, device_), hardware.precision),
        inverse_(glow_) {}

  double loss(const Image& slices) const override {
    const std::int64_t depth = batch_depth(slices.shape());
    std::vector<double> sums(divide_up(slices.shape().z, depth));
    for_each_batch(slices.shape(), [&](Range batch) {
      const at::Tensor loss = glow_.loss(view_of(slices.slices(batch)).to(device_));
      sums[batch.begin / depth] = loss.item<double>() * static_cast<double>(batch.size());
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(slices.shape().z);
  }

  Image decode(std::span<const float> latents, const Shape& shape) const override {
    Image slices({.shape = shape, .channels = architecture_.channels, .type = DataType::float32});
    for_each_batch(shape, [&](Range batch) {
      const std::int64_t count = slices.layout().values_per_slice();
      auto* const first = const_cast<float*>(&latents[batch.begin * count]);
      const at::Tensor rows = at::from_blob(first, {batch.size(), count}).to(device_);
      view_of(slices.slices(batch)).copy_(inverse_.decode(split_levels(rows, shape)));
    });
    return slices;
  }

  std::int64_t slab_depth(const Shape& shape) const override {
    return batch_depth(shape) * (device_.is_cpu() ? 2 * thread_count() : 1);
  }

 private:
  std::int64_t batch_depth(const Shape& shape) const {
    const std::int64_t voxels = device_.is_cpu() ? 1 << 16 : 1 << 22;
    return divide_up(voxels, shape.slice_size());
  }

  /// On a CPU each batch has one thread, so rounding does not depend on how many there are.
  void for_each_batch(const Shape& shape, const std::function<void(Range)>& work) const {
    const std::int64_t depth = batch_depth(shape);
    with_torch(device_.is_cpu() ? thread_count() : 1, [&] {
      parallel_for(divide_up(shape.z, depth), [&](std::int64_t i) {
        const c10::InferenceMode no_gradients;
        with_torch(1, [&] { work({i * depth, std::min(shape.z, (i + 1) * depth)}); });
      });
    });
  }

  std::vector<at::Tensor> split_levels(const at::Tensor& rows, const Shape& shape) const {
    std::vector<at::Tensor> levels;
    std::int64_t first = 0;
    for (std::int64_t level = 0; level < architecture_.levels; ++level) {
      const std::int64_t count = architecture_.latent_count(level, shape);
      levels.push_back(rows.narrow(1, first, count)
                           .view({rows.size(0), -1, shape.y >> (level + 1), shape.x >> (level + 1)})
                           .transpose(0, 1));
      first += count;
    }
    return levels;
  }

  Architecture architecture_;
  at::Device device_;
  Glow glow_;
  InverseGlow inverse_;
};

class TorchBackend : public Backend {
 public:
  TorchBackend() {
    // Every step frees and allocates the same large blocks. Keeping them saves the page faults.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    at::globalContext().setAllowTF32CuDNN(false);  // float32 means float32
  }

  Hardware choose(const Hardware& wanted) const override {
    const bool gpu = wanted.device != Device::cpu && at::hasCUDA();
    if (wanted.device == Device::cuda && !gpu) {
      throw InputError(
          "--device cuda needs an NVIDIA GPU and a build of Lithify against a LibTorch with CUDA, "
          "and one of them is missing here");
    }
    const Device device = gpu ? Device::cuda : Device::cpu;
    const Precision fastest = gpu ? fastest_on_gpu() : fastest_on_cpu();
    const Precision precision = wanted.precision == Precision::fastest ? fastest : wanted.precision;
    if (precision == Precision::bfloat16 ? precision != fastest
                                         : precision == Precision::int16 && gpu) {
      throw InputError("this {} cannot compute in {}. Leave --precision out", gpu ? "GPU" : "CPU",
                       to_string(precision));
    }
    return {device, precision};
  }

  std::unique_ptr<Trainer> flow_trainer(const Architecture& architecture, const Image& first_batch,
                                        RandomKey key, const Hardware& hardware) const override {
    return with_torch(thread_count(), [&] {
      return std::make_unique<FlowTrainer>(architecture, first_batch, key, choose(hardware));
    });
  }

  std::unique_ptr<Flow> flow(const Architecture& architecture, const Tensors& weights,
                             const Hardware& hardware) const override {
    return with_torch(1, [&] {
      const at::NoGradGuard no_gradients;
      const Parameters parameters = blank_glow_parameters(architecture);
      assign(parameters, weights);
      return std::make_unique<TrainedFlow>(architecture, parameters, choose(hardware));
    });
  }
};

}  // namespace
}  // namespace lithify::networks

extern "C" [[gnu::visibility("default")]] const lithify::Backend* lithify_backend() {
  static const lithify::networks::TorchBackend backend;
  return &backend;
}
