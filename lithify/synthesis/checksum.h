#pragma once

#include <cstdint>
#include <format>
#include <span>
#include <string>
#include <string_view>

#include "lithify/io/safetensors.h"

namespace lithify {

/// The CRC-32 of all that is added, in order.
class Checksum {
 public:
  void add(std::span<const std::byte> bytes);
  void add(std::string_view text) { add(std::as_bytes(std::span(text))); }
  std::string digits() const { return std::format("{:08x}", sum_); }

 private:
  std::uint32_t sum_ = 0;
};

/// A flipped bit in a weight would otherwise give a wrong rock without a word.
inline std::string checksum(std::string_view description, const Tensors& tensors) {
  Checksum sum;
  sum.add(description);
  for (const auto& [name, tensor] : tensors) sum.add(std::as_bytes(std::span(tensor.values)));
  return sum.digits();
}

}  // namespace lithify
