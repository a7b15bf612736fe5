#pragma once

#include <string>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// With its values attached or detached, in any encoding.
OpenImage open_nrrd(const SharedFile& file);

/// What precedes the plain values of an image with this layout.
std::string nrrd_header(const ImageLayout& layout);

}  // namespace lithify
