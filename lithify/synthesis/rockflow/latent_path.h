#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lithify/core/random.h"
#include "lithify/synthesis/rockflow/settings.h"

namespace lithify::rockflow {

/// One slice's step of a Matérn 5/2 process with unit variance, which is Markov in its value and
/// first two derivatives: next state = transition * state + noise * three normal draws.
struct MaternStep {
  using Matrix = std::array<std::array<double, 3>, 3>;

  /// With a length of 0 the step forgets the state, and so draws one to start from.
  explicit MaternStep(double length);

  Matrix transition{};
  Matrix noise{};
};

/// The latents of slice after slice, in memory that does not grow with their number.
class LatentPath {
 public:
  struct Level {
    std::int64_t count;  ///< Of its latents in a slice.
    Process process;
  };

  /// The path starts afresh every `run_length` slices.
  LatentPath(const std::vector<Level>& levels, const Sampling& sampling, std::int64_t run_length,
             RandomKey key);

  /// Fills `latents` with those of the next whole number of slices.
  void advance(std::span<float> latents);

 private:
  /// Latents of one level that share a random stream and a thread.
  struct Block {
    Range latents;
    MaternStep step;
    double deviation;
    std::vector<float> state;
  };

  void advance_smoothly(Block& block, std::int64_t z, RandomKey key, std::span<float> result) const;
  void interpolate(std::int64_t z, RandomKey key, std::span<float> result) const;

  Sampling sampling_;
  std::int64_t run_length_;
  RandomKey key_;
  MaternStep start_{0};
  std::vector<Block> blocks_;
  std::int64_t next_slice_ = 0;
};

}  // namespace lithify::rockflow
