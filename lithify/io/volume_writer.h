#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "lithify/core/image.h"
#include "lithify/io/output_file.h"

namespace lithify {

/// Throws InputError unless a VolumeWriter could write this file: the extension is known,
/// check_output passes and the disk has room for `copies` of it.
void check_volume_output(const std::filesystem::path& path, const ImageLayout& layout,
                         Overwrite overwrite, std::int64_t copies = 1);

/// Writes a volume a few slices at a time. The extension chooses the format: .tif or .tiff for an
/// uncompressed ImageJ stack of any size with its voxel size, or .npy. The file appears on
/// commit().
class VolumeWriter {
 public:
  /// Throws as check_volume_output does.
  VolumeWriter(const std::filesystem::path& path, const ImageLayout& layout, Overwrite overwrite);

  /// The slices must have the volume's width, height, channels and type.
  void write(const Image& next_slices);

  /// Every slice must have been written.
  void commit();

 private:
  void write_planes(const Image& slices);

  ImageLayout layout_;
  OutputFile file_;
  bool separates_channels_ = false;
  std::string trailer_;
  std::int64_t slices_written_ = 0;
};

/// Writes a whole image as VolumeWriter does, or as .png within the limits of encode_png.
void write_image(const std::filesystem::path& path, const Image& image, Overwrite overwrite);

}  // namespace lithify
