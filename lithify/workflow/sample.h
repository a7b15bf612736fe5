#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lithify/core/image_source.h"
#include "lithify/core/monitor.h"
#include "lithify/core/region.h"
#include "lithify/image/stack_kind.h"
#include "lithify/io/image_file.h"

namespace lithify {

struct SampleOptions {
  FileOptions file{};
  std::optional<VoxelSize> voxel_size{};  ///< Replaces what the file says.
  std::optional<StackKind> kind{};        ///< Otherwise from how alike the slices are.
  /// In the coordinates of the stored image. Its rows, if given, may include a data bar.
  Region region{};
  std::optional<std::int64_t> channel{};  ///< Keeps only this one, numbered from 0.
  /// A larger sample is worked through in slabs of this size. It changes no result.
  std::int64_t slab_bytes = 1 << 27;
};

/// The part of an image that shows rock, in the values that were measured.
struct Sample {
  Image image;
  StackKind kind = StackKind::sections;
  std::vector<std::string> notes{};  ///< What was assumed or left out.
};

/// The same, with its values still in the file unless they fit in one slab.
struct OpenSample {
  ImageSource source;
  StackKind kind = StackKind::sections;
  std::vector<std::string> notes{};
};

/// Leaves out a known data bar and alpha, and reduces gray that is stored as RGB or through a
/// palette to one channel. A one-bit picture becomes uint8, since its 1 need not mean pore.
/// Whatever depends on the values is decided on the whole region, and no other slice is read.
OpenSample prepare_sample(const OpenImage& file, const SampleOptions& options = {},
                          const Monitor& monitor = {});

/// The one reader for every command: open_image, then prepare_sample. The notes also go to the
/// monitor.
OpenSample open_sample(const std::filesystem::path& path, const SampleOptions& options = {},
                       const Monitor& monitor = {});

/// Opens a sample and reads all of it. Throws InputError if it does not fit in memory.
Sample load_sample(const std::filesystem::path& path, const SampleOptions& options = {},
                   const Monitor& monitor = {});

}  // namespace lithify
