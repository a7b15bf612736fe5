#pragma once

// For the sources of this folder only: no public header includes JSON.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "lithify/core/shape.h"
#include "lithify/core/units.h"

namespace lithify {

/// Keeps its keys in the order given. NaN is written as null.
using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// [z, y, x]
Json json_of(const Shape& shape);
Json json_of(const VoxelSize& size);

/// On one line. Bytes that are not UTF-8, which a file name can have, are replaced.
std::string json_text(const Json& json);

}  // namespace lithify
