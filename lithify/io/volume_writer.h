#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "lithify/core/image.h"
#include "lithify/io/output_file.h"
#include "lithify/io/palette.h"
#include "lithify/io/volume_encoder.h"

namespace lithify {

/// The files of a volume with this name: itself, or else a .raw file and then its .mhd header.
std::vector<std::filesystem::path> volume_files(const std::filesystem::path& path);

/// Throws InputError unless a VolumeWriter could write this volume: the extension is known and
/// suits it, check_output passes and the disk has room for `copies` of it.
void check_volume_output(const std::filesystem::path& path, const ImageLayout& layout,
                         Overwrite overwrite, std::int64_t copies = 1);

/// Throws InputError if one of the volume's files is one of `inputs`.
void check_volume_is_no_input(const std::filesystem::path& path,
                              std::span<const std::filesystem::path> inputs);

/// Writes a volume a few slices at a time, in the volume_format of its name. It appears on
/// commit().
class VolumeWriter {
 public:
  /// Throws as check_volume_output does. A palette is for one channel of uint8.
  VolumeWriter(const std::filesystem::path& path, const ImageLayout& layout, Overwrite overwrite,
               const Palette& palette = {});

  /// The slices must have the volume's width, height, channels and type.
  void write(const Image& next_slices);

  /// Every slice must have been written.
  void commit();

 private:
  ImageLayout layout_;
  OutputFile file_;
  std::optional<OutputFile> header_;
  VolumeEncoder encoder_;
  std::int64_t slices_written_ = 0;
};

/// Writes a whole image through a VolumeWriter.
void write_image(const std::filesystem::path& path, const Image& image, Overwrite overwrite);

}  // namespace lithify
