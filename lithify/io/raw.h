#pragma once

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Whether the options describe exactly the bytes of the file.
bool fits_as_raw(const InputFile& file, const FileOptions& options);

/// Values without a header. Throws InputError, with the likely cause, unless the options fit.
OpenImage open_raw(const SharedFile& file, const FileOptions& options);

/// The order in which open_raw reads the file. A note says if the values speak against the one
/// given, or against little-endian.
std::endian raw_byte_order(const InputFile& file, const FileOptions& options,
                           std::vector<std::string>& notes);

}  // namespace lithify
