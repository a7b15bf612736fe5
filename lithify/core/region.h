#pragma once

#include <optional>
#include <string_view>

#include "lithify/core/shape.h"

namespace lithify {

/// A box of voxels. An empty member stands for the whole of that axis.
struct Region {
  std::optional<Range> z{};
  std::optional<Range> y{};
  std::optional<Range> x{};

  bool operator==(const Region&) const = default;
};

/// Reads "Z0:Z1,Y0:Y1,X0:X1", or "Y0:Y1,X0:X1" for every slice. Ends are excluded, as in Python,
/// and ":" is a whole axis. Throws InputError for anything else, and for an empty range.
Region parse_region(std::string_view text);

}  // namespace lithify
