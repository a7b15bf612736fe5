#pragma once

#include <cstdint>

#include "lithify/io/stored_array.h"

namespace lithify {

enum class Compression { deflate, bzip2 };  ///< Deflate has the frame of gzip or of zlib.

/// Reads `size` bytes that follow `skip` others in what `file` unpacks to from `start` on, or its
/// last ones if `skip` is -1. Only what is asked for is held, and reading in order is fastest.
/// The checksum is tested with the last byte.
ReadBytes unpacking_reader(const SharedFile& file, Compression compression, std::int64_t start,
                           std::int64_t skip, std::int64_t size);

}  // namespace lithify
