#include "lithify/workflow/json.h"

namespace lithify {

Json json_of(const Shape& shape) { return {shape.z, shape.y, shape.x}; }

Json json_of(const VoxelSize& size) { return {or_null(size.z), or_null(size.y), or_null(size.x)}; }

std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lithify
