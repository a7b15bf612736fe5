#include "lithify/io/instruments/stack_axes.h"

#include "lithify/core/error.h"
#include "lithify/io/limits.h"

namespace lithify {

void check_plane_count(double planes, const StackFacts& facts) {
  if (planes <= limits::pages) return;
  throw InputError("{} claims {:.0f} planes, over the limit of {}", facts.name, planes,
                   limits::pages);
}

StackDescription describe_stack(const StackAxes& axes, const StackFacts& facts) {
  check_plane_count(static_cast<double>(axes.frames) * axes.slices * axes.channels, facts);
  if (axes.frames > 1 && axes.slices > 1) {
    throw InputError("{} is a series of {} volumes. Save one of them by itself", facts.name,
                     axes.frames);
  }
  const std::int64_t depth = axes.frames * axes.slices;
  StackDescription stack{.planes = depth * axes.channels, .channels = axes.channels};
  if (axes.frames > 1) {
    stack.notes.push_back(std::format("its {} time frames are taken as slices", axes.frames));
  }
  if (axes.has_channels_first && axes.channels > 1) {
    for (std::int64_t plane = 0; plane < stack.planes; ++plane) {
      stack.pages.push_back(plane % axes.channels * depth + plane / axes.channels);
    }
  }
  return stack;
}

}  // namespace lithify
