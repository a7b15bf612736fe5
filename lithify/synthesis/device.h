#pragma once

#include <array>
#include <string_view>

namespace lithify {

/// Where networks run. `automatic` takes a GPU when LibTorch can use one.
enum class Device { automatic, cpu, cuda };

/// The arithmetic of a network's hidden layers. Invertible steps and log-determinants are always
/// in float32. int16, with a scale for each pixel and filter, is for CPUs that lack bfloat16.
enum class Precision { fastest, float32, bfloat16, int16 };

constexpr std::string_view to_string(Device device) {
  return std::array{"auto", "cpu", "cuda"}.at(static_cast<std::size_t>(device));
}

constexpr std::string_view to_string(Precision precision) {
  return std::array{"auto", "float32", "bfloat16", "int16"}.at(static_cast<std::size_t>(precision));
}

struct Hardware {
  Device device = Device::automatic;
  Precision precision = Precision::fastest;
};

}  // namespace lithify
