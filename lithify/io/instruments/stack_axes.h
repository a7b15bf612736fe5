#pragma once

#include <cstdint>

#include "lithify/io/instruments/stack_description.h"

namespace lithify {

/// The axes along which the planes of a stack lie. Each length is at least 1.
struct StackAxes {
  std::int64_t frames = 1;
  std::int64_t slices = 1;
  std::int64_t channels = 1;
  bool has_channels_first = false;  ///< All planes of one channel come before those of the next.
};

/// Throws InputError if a description claims more planes than the limit.
void check_plane_count(double planes, const StackFacts& facts);

/// The planes, channels and pages of such a stack. Frames stand in for slices, with a note; a stack
/// that has several of both is refused.
StackDescription describe_stack(const StackAxes& axes, const StackFacts& facts);

}  // namespace lithify
