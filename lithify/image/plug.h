#pragma once

#include <optional>

#include "lithify/image/rim.h"

namespace lithify {

struct Plug {
  Rim rim{};
  bool shows_rock = false;  ///< Without pores or grains, it may as well be a ball or a tube.
};

/// The sample in one slice, if padding, air or a sleeve surrounds it.
std::optional<Plug> find_plug(const Shades& shades);

/// The same, but much faster if it is like that of a slice nearby, which shows rock.
std::optional<Plug> follow_plug(const Shades& shades, const Plug& nearby);

}  // namespace lithify
