#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "lithify/core/image_source.h"
#include "lithify/io/file_options.h"
#include "lithify/io/palette.h"

namespace lithify {

/// What a file says about its image.
struct ImageDescription {
  std::string format{};              ///< Such as "TIFF".
  std::int64_t data_bar_rows = 0;    ///< At the bottom, where the instrument says so.
  Palette palette{};                 ///< Empty unless the values are its indices.
  bool has_alpha = false;            ///< The last channel is opacity.
  bool is_bitmap = false;            ///< The booleans are black and white, not false and true.
  std::string missing_slice{};       ///< The first number that a folder's file names skip.
  std::vector<std::string> notes{};  ///< What was assumed or left out.
};

/// An image as its file stores it: nothing is scaled, inverted or looked up, and alpha and any data
/// bar are included.
struct ImageFile : ImageDescription {
  Image image;
};

/// The same, with its values still in the file.
struct OpenImage : ImageDescription {
  ImageSource source;
  bool is_marked_as_mask = false;  ///< Its bytes were booleans when written. See stored_values.
  std::vector<std::filesystem::path> data_files{};  ///< Of a folder, or that a header names.
};

/// Opens a file of any format in docs/formats.md, whatever its name, or a folder of them as slices
/// in natural order. Throws InputError if it is missing, damaged or of a form that is not
/// supported; damage to its values may show only when they are read.
OpenImage open_image(const std::filesystem::path& path, const FileOptions& options = {});

/// Opens an image and reads all of it. Throws InputError too if it does not fit in memory.
ImageFile read_image(const std::filesystem::path& path, const FileOptions& options = {});

/// `part` of a file's source, as booleans if the file is marked as a mask and no value is above 1.
ImageSource stored_values(const OpenImage& file, const ImageSource& part,
                          const Monitor& monitor = {});

/// Whether `path` is a file that starts like one of those formats.
bool is_image_file(const std::filesystem::path& path);

}  // namespace lithify
