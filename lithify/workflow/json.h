#pragma once

// For the sources of this folder only: no public header includes JSON.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "lithify/core/axis.h"
#include "lithify/core/shape.h"
#include "lithify/core/units.h"

namespace lithify {

/// Keeps its keys in the order given. NaN is written as null.
using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// An object with `value(axis)` under z, y and x.
template <class Value>
Json by_axis(Value value) {
  return {{"z", value(Axis::z)}, {"y", value(Axis::y)}, {"x", value(Axis::x)}};
}

/// [z, y, x]
Json json_of(const Shape& shape);
Json json_of(const VoxelSize& size);

/// On one line. Bytes that are not UTF-8, which a file name can have, are replaced.
std::string json_text(const Json& json);

}  // namespace lithify
