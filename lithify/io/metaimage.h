#pragma once

#include <string>
#include <string_view>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

bool begins_like_metaimage(std::string_view start);

/// An .mhd or .mha file, with its values plain, compressed or as text.
OpenImage open_metaimage(const SharedFile& file);

/// The header of plain values that lie in `data_file`, or follow it.
std::string metaimage_header(const ImageLayout& layout, std::string_view data_file = "LOCAL");

}  // namespace lithify
