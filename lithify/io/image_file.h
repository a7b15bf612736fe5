#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "lithify/core/image.h"
#include "lithify/io/palette.h"

namespace lithify {

/// An image as its file stores it, with what the file says about it.
struct ImageFile {
  /// Nothing is scaled, inverted or looked up, and alpha and any data bar are included.
  Image image;
  std::string format{};              ///< Such as "TIFF".
  std::int64_t data_bar_rows = 0;    ///< At the bottom, where the instrument says so.
  Palette palette{};                 ///< Empty unless the values are its indices.
  bool has_alpha = false;            ///< The last channel is opacity.
  bool is_bitmap = false;            ///< The booleans are black and white, not false and true.
  std::string missing_slice{};       ///< The first number that a folder's file names skip.
  std::vector<std::string> notes{};  ///< What was assumed or left out.
};

/// Reads a TIFF, PNG, JPEG or .npy file, whatever its name, or a folder of them as slices in
/// natural order. Throws InputError if it is missing, damaged or of a form that is not supported.
ImageFile read_image(const std::filesystem::path& path);

/// Whether `path` is a file that starts like one of those formats.
bool is_image_file(const std::filesystem::path& path);

}  // namespace lithify
