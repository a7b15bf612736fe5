#pragma once

#include <cstdint>
#include <span>

namespace lithify {

/// Names a stream of random numbers. Keys hold no state: a draw is a function of its key alone,
/// so results do not depend on the order of the work or on the number of threads.
class RandomKey {
 public:
  explicit constexpr RandomKey(std::uint64_t seed) : bits_(scramble(seed)) {}

  /// The key of an independent stream, such as `key[step][patch]`.
  constexpr RandomKey operator[](std::int64_t index) const {
    return RandomKey(bits_ ^ scramble(~static_cast<std::uint64_t>(index)));
  }

  constexpr std::uint64_t bits() const { return bits_; }

  /// An integer from 0 to limit - 1.
  constexpr std::int64_t below(std::int64_t limit) const {
    return static_cast<std::int64_t>(bits_ % static_cast<std::uint64_t>(limit));
  }

 private:
  /// SplitMix64's output function (Steele, Lea and Flood, 2014).
  static constexpr std::uint64_t scramble(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t bits_;
};

/// Independent values between 0 and 1, both excluded: the stream's from number `first` on.
void fill_uniform(std::span<float> values, RandomKey key, std::uint64_t first = 0);

/// Independent values from the standard normal distribution.
void fill_normal(std::span<float> values, RandomKey key);

}  // namespace lithify
