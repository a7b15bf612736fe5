#pragma once

#include <string_view>

namespace lithify {

/// Where networks run. `automatic` takes a GPU when LibTorch can use one.
enum class Device { automatic, cpu, cuda };

/// The arithmetic of a network's hidden layers. Invertible steps and log-determinants are always
/// in float32. `fastest` is bfloat16 where the device has instructions for it.
enum class Precision { fastest, float32, bfloat16 };

constexpr std::string_view to_string(Device device) {
  if (device == Device::automatic) return "auto";
  return device == Device::cuda ? "cuda" : "cpu";
}

constexpr std::string_view to_string(Precision precision) {
  if (precision == Precision::fastest) return "auto";
  return precision == Precision::bfloat16 ? "bfloat16" : "float32";
}

struct Hardware {
  Device device = Device::automatic;
  Precision precision = Precision::fastest;
};

}  // namespace lithify
