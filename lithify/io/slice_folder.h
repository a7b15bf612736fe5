#pragma once

#include <filesystem>

#include "lithify/io/image_file.h"

namespace lithify {

/// Stacks the 2D images of a folder in natural order, in which 2 precedes 10. Where most names
/// differ only in their numbers, images with other names are left out.
OpenImage open_slice_folder(const std::filesystem::path& folder);

}  // namespace lithify
