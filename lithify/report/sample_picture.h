#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "lithify/image/sample_mask.h"

namespace lithify {

/// A whole slice of a file, and what was made of the part whose corner is at `top` and `left`.
struct SampleView {
  Image frame;
  std::int64_t top = 0;
  std::int64_t left = 0;
  SampleMask inside;
  std::optional<Mask> pores{};
};

/// Each slice twice: as it is, and with its pores blue and what is left out hatched in orange.
Image draw_sample(std::span<const SampleView> views);

}  // namespace lithify
