#include "lithify/synthesis/backend.h"

#include <dlfcn.h>

#include <format>
#include <stdexcept>

namespace lithify {
namespace {

const Backend* load_backend() {
  // Found through the program's run path. It is never closed: LibTorch cannot be unloaded.
  void* module = dlopen("liblithify_networks.so", RTLD_LAZY | RTLD_LOCAL);
  void* entry = module ? dlsym(module, "lithify_backend") : nullptr;
  if (!entry) throw std::runtime_error(std::format("cannot load the networks: {}", dlerror()));
  return reinterpret_cast<const Backend* (*)()>(entry)();
}

}  // namespace

const Backend& backend() {
  static const Backend* const loaded = load_backend();
  return *loaded;
}

}  // namespace lithify
