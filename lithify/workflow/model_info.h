#pragma once

#include <string>

#include "lithify/synthesis/model.h"

namespace lithify {

/// What a model is and what it was trained on, without its weights.
std::string to_json(const Model& model);

}  // namespace lithify
