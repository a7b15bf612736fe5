#pragma once

#include <string_view>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"
#include "lithify/io/output_file.h"
#include "lithify/io/volume_encoder.h"

namespace lithify {

bool begins_like_hdf5(std::string_view start);

/// The dataset that the options name, or the only image. Its axes are read as NumPy's, and its
/// voxel size from Fiji's attribute element_size_um.
OpenImage open_hdf5(const SharedFile& file, const FileOptions& options);

/// Writes the uncompressed dataset /data. An unknown edge is NaN in element_size_um.
VolumeEncoder hdf5_encoder(OutputFile& file, const ImageLayout& layout);

}  // namespace lithify
