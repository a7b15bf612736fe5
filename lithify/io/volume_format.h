#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "lithify/io/output_file.h"
#include "lithify/io/palette.h"
#include "lithify/io/volume_encoder.h"

namespace lithify {

/// A format that can be written.
struct VolumeFormat {
  std::string_view name;
  std::string_view extensions;  ///< With single spaces between them.
  VolumeEncoder (*start)(OutputFile& file, const ImageLayout& layout, const Palette& palette);
  bool keeps_voxel_size = true;
  bool keeps_palette = false;
  bool is_picture = false;  ///< It holds one slice, and its booleans are black and white.
  bool has_mhd_header = false;
};

/// By the extension. Throws InputError for an unknown one.
const VolumeFormat& volume_format(const std::filesystem::path& path);

/// All of them, for a message.
std::string volume_extensions();

}  // namespace lithify
