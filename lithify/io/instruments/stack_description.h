#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/core/units.h"

namespace lithify {

/// What a TIFF's own tags say, for the readers of its description.
struct StackFacts {
  std::string name{};       ///< Of the file, for messages.
  std::int64_t pages = 1;   ///< Directories, previews included.
  std::int64_t values = 1;  ///< In one page.
  std::int64_t samples = 1;
  double x_resolution = 0;  ///< Pixels in a unit; 0 if not stated.
  double y_resolution = 0;
};

/// What the program that wrote a TIFF says about its planes.
struct StackDescription {
  VoxelSize voxel_size{};
  std::int64_t planes = 0;    ///< How many the image has; 0 if it does not say.
  std::int64_t channels = 1;  ///< Planes that make one slice.
  /// The page of each plane, with the channel varying fastest. Empty if that is their own order.
  std::vector<std::int64_t> pages{};
  bool is_boolean = false;  ///< Bytes that were a mask when written.
  std::vector<std::string> notes{};
};

/// Each throws InputError for a series of volumes, and for more planes than the limit.
StackDescription read_imagej(std::string_view text, const StackFacts& facts);
StackDescription read_ome(std::string_view xml, const StackFacts& facts);
StackDescription read_tifffile(std::string_view json, const StackFacts& facts);

bool is_ome(std::string_view text);

/// Whichever of those `text` is. Empty for any other text.
StackDescription read_stack_description(std::string_view text, const StackFacts& facts);

}  // namespace lithify
