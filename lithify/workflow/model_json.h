#pragma once

// For the sources of this folder only: no public header includes JSON.

#include "lithify/synthesis/device.h"
#include "lithify/synthesis/model.h"
#include "lithify/workflow/json.h"

namespace lithify {

Json json_of(const Model& model);
Json json_of(const Hardware& hardware);

}  // namespace lithify
