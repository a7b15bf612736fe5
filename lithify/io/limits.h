#pragma once

#include <cstdint>

/// What a file may claim. Each limit is far above real use, and is checked before anything of that
/// size is allocated or walked. docs/formats.md states them.
namespace lithify::limits {

/// Pixels along one axis.
inline constexpr std::int64_t axis_length = std::int64_t{1} << 24;
inline constexpr std::int64_t channels = 4096;
/// Values in one image, channels included. A 10,000-voxel cube has a little under half as many.
inline constexpr std::int64_t values = std::int64_t{1} << 41;
/// Pages of a TIFF, files of a folder, and objects of an HDF5 file.
inline constexpr std::int64_t pages = 1'000'000;
/// Bytes of a text header, a metadata tag or a sidecar file.
inline constexpr std::int64_t header_bytes = std::int64_t{64} << 20;
/// Compressed containers may unpack to this many bytes, or else to `expansion` times their size.
/// Deflate itself cannot exceed 1032 times.
inline constexpr std::int64_t bytes_of_any_expansion = std::int64_t{1} << 30;
inline constexpr std::int64_t expansion = 2000;

}  // namespace lithify::limits
