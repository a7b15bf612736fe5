#include "lithify/synthesis/backend.h"

#include "lithify/io/module.h"

namespace lithify {

const Backend& backend() {
  static const auto& loaded = load_module<Backend>("networks", "lithify_backend");
  return loaded;
}

}  // namespace lithify
