#pragma once

#include <filesystem>

#include "lithify/io/image_file.h"
#include "lithify/io/instruments/microscopes.h"

namespace lithify {

/// Gives an image the pixel size and the data bar of `scan`, each unless it has its own.
void add_scan(OpenImage& image, const Scan& scan);

/// The same from the text file that a Tescan, JEOL or Hitachi microscope saved beside the picture
/// at `path`, if there is one. The image's format must be set.
void add_sidecar(OpenImage& image, const std::filesystem::path& path);

}  // namespace lithify
