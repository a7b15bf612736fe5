#pragma once

#include <filesystem>

#include "lithify/io/image_file.h"

namespace lithify {

/// Stacks the 2D images of a folder in natural order, in which 2 precedes 10. Where most names
/// differ only in their numbers, images with other names are left out. Files named .raw are
/// slices if the options give their shape.
OpenImage open_slice_folder(const std::filesystem::path& folder, const FileOptions& options);

}  // namespace lithify
