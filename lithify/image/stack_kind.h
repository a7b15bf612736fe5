#pragma once

#include <string_view>

#include "lithify/core/image_source.h"

namespace lithify {

enum class StackKind {
  volume,    ///< Neighbouring slices touch.
  sections,  ///< Separate 2D images, or only one. Nothing is measured along z.
};

std::string_view to_string(StackKind kind);

/// A volume if neighbouring slices are strongly correlated, and otherwise sections. Reads at most
/// 192 slices.
StackKind detect_stack_kind(const ImageSource& source, const Monitor& monitor = {});

}  // namespace lithify
