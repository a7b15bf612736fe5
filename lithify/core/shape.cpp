#include "lithify/core/shape.h"

#include <format>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/text.h"

namespace lithify {

std::string to_string(const Shape& shape) {
  if (shape.z == 1) return std::format("{} x {}", shape.y, shape.x);
  return std::format("{} x {} x {}", shape.z, shape.y, shape.x);
}

Shape parse_shape(std::string_view text) {
  std::vector<std::int64_t> lengths;
  for (const std::string_view part : split(text, ',')) {
    lengths.push_back(parse_number<std::int64_t>(part).value_or(0));
  }
  if (lengths.size() == 1) lengths.assign(3, std::int64_t{lengths[0]});
  if (lengths.size() != 3 || lengths[0] < 1 || lengths[1] < 1 || lengths[2] < 1) {
    throw InputError("'{}' is not a size. Give N or Z,Y,X in voxels, such as 200 or 64,256,256",
                     text);
  }
  return {.z = lengths[0], .y = lengths[1], .x = lengths[2]};
}

}  // namespace lithify
