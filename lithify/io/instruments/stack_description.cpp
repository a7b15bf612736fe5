#include "lithify/io/instruments/stack_description.h"

namespace lithify {

bool is_ome(std::string_view text) {
  return text.find("<OME") != std::string_view::npos ||
         text.find(":OME ") != std::string_view::npos;
}

StackDescription read_stack_description(std::string_view text, const StackFacts& facts) {
  // ImageJ2 writes the same keys under the name of its library.
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) return read_imagej(text, facts);
  if (is_ome(text)) return read_ome(text, facts);
  if (text.starts_with('{')) return read_tifffile(text, facts);
  return {};
}

}  // namespace lithify
