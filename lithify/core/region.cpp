#include "lithify/core/region.h"

#include "lithify/core/error.h"
#include "lithify/core/text.h"

namespace lithify {

Region parse_region(std::string_view text) {
  const auto refusal = [&] {
    return InputError(
        "'{}' is not a region. Give Z0:Z1,Y0:Y1,X0:X1 or Y0:Y1,X0:X1 with each start below its "
        "end, such as 0:100,50:250,50:250",
        text);
  };
  const auto parse_range = [&](std::string_view part) -> std::optional<Range> {
    if (part == ":") return std::nullopt;
    const auto ends = split(part, ':');
    if (ends.size() != 2) throw refusal();
    const auto begin = parse_number<std::int32_t>(ends[0]);
    const auto end = parse_number<std::int32_t>(ends[1]);
    if (!begin || !end || *begin >= *end) throw refusal();
    return Range{*begin, *end};
  };
  auto parts = split(text, ',');
  if (parts.size() == 2) parts.insert(parts.begin(), ":");
  if (parts.size() != 3) throw refusal();
  return {.z = parse_range(parts[0]), .y = parse_range(parts[1]), .x = parse_range(parts[2])};
}

}  // namespace lithify
