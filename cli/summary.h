#pragma once

#include <format>
#include <string>
#include <string_view>
#include <utility>

#include "lithify/core/image.h"
#include "lithify/image/stack_kind.h"

namespace lithify::cli {

/// A result for people to read: lines of a label and a value, with the values aligned.
class Summary {
 public:
  template <class... Args>
  void add(std::string_view label, std::format_string<Args...> value, Args&&... args) {
    text_ += std::format("{:<18}{}\n", label, std::format(value, std::forward<Args>(args)...));
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// Such as "volume of 200 x 200 x 200" or "16 sections of 400 x 400".
std::string describe(const Shape& shape, StackKind kind);

/// Such as "2.5 um", "z unknown, y 0.5 um, x 0.5 um" or "unknown". Sections need no z.
std::string describe(const VoxelSize& size, StackKind kind);

/// Such as "uint8" or "3 channels of uint16".
std::string describe_values(const ImageLayout& layout);

}  // namespace lithify::cli
