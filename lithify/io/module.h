#pragma once

namespace lithify {

/// Loads the module `name`, and finds its function `entry`.
void* find_module_entry(const char* name, const char* entry);

/// What that function gives. A library that takes long to load sits behind such a module, so that
/// only the work that needs it pays for it.
template <class Interface>
const Interface& load_module(const char* name, const char* entry) {
  return *reinterpret_cast<const Interface* (*)()>(find_module_entry(name, entry))();
}

}  // namespace lithify
