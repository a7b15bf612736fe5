#include "cli/summary.h"

namespace lithify::cli {

std::string describe(const Shape& shape, StackKind kind) {
  if (kind == StackKind::volume) return "volume of " + to_string(shape);
  if (shape.z == 1) return "section of " + to_string(shape);
  return std::format("{} sections of {} x {}", shape.z, shape.y, shape.x);
}

std::string describe(const VoxelSize& size, StackKind kind) {
  const auto edge = [](std::optional<double> length) {
    return length ? std::format("{:.7g} um", *length) : "unknown";
  };
  const bool has_z = kind == StackKind::volume;
  if (size.y == size.x && (!has_z || size.z == size.x)) return edge(size.x);
  return std::format("{}y {}, x {}", has_z ? std::format("z {}, ", edge(size.z)) : "", edge(size.y),
                     edge(size.x));
}

std::string describe_values(const ImageLayout& layout) {
  const std::string_view type = to_string(layout.type);
  return layout.channels == 1 ? std::string(type)
                              : std::format("{} channels of {}", layout.channels, type);
}

}  // namespace lithify::cli
