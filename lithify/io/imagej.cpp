// ImageJ reads a stack from its first directory alone, and needs the planes without gaps. libtiff
// would put a directory between them, so the few tags are written here. The other planes get their
// directories at the end, for other programs, as long as 32-bit offsets reach them.

#include "lithify/io/imagej.h"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "lithify/core/error.h"
#include "lithify/io/stored_type.h"

namespace lithify {
namespace {

constexpr std::int64_t largest_offset = std::numeric_limits<std::uint32_t>::max();

// The header holds the signature, two resolutions, the description and the first directory.
constexpr std::int64_t resolutions_offset = 8;
constexpr std::int64_t description_offset = 24;
constexpr std::int64_t first_directory_offset = 512;
constexpr std::int64_t header_size = 768;

std::int64_t plane_bytes(const ImageLayout& layout) {
  return layout.bytes_per_slice() / layout.channels;
}

void append(std::string& bytes, std::int64_t value, int size) {
  for (int i = 0; i < size; ++i) bytes.push_back(static_cast<char>(value >> (8 * i)));
}

std::string describe(const ImageLayout& layout) {
  const std::int64_t slices = layout.shape.z;
  std::string text = std::format("ImageJ=1.54f\nimages={}\n", slices * layout.channels);
  if (layout.channels > 1) text += std::format("channels={}\n", layout.channels);
  if (slices > 1) text += std::format("slices={}\n", slices);
  if (layout.channels > 1) text += "hyperstack=true\nmode=composite\n";

  const auto [z, y, x] = layout.voxel_size;
  const auto unit = [](std::optional<double> edge) { return edge ? "micron" : "pixel"; };
  if (x || y || z) text += std::format("unit={}\n", unit(x));
  if (y.has_value() != x.has_value()) text += std::format("yunit={}\n", unit(y));
  if (z.has_value() != x.has_value() && (z || slices > 1))
    text += std::format("zunit={}\n", unit(z));
  if (z) text += std::format("spacing={}\n", *z);
  // ImageJ has no boolean type, and ignores the key. The display range makes True white.
  if (layout.type == DataType::boolean) text += "min=0\nmax=1\nboolean=true\n";
  return text + '\0';
}

/// Pixels in a micrometre, as a fraction of two 32-bit integers.
void append_resolution(std::string& bytes, double edge) {
  constexpr double scale = 1e9;
  append(bytes, std::max(1LL, std::llround(scale / std::max(edge, 1.0))), 4);
  append(bytes, std::max(1LL, std::llround(scale * std::min(edge, 1.0))), 4);
}

struct Entry {
  int tag;
  TIFFDataType type;
  std::int64_t value;
  std::int64_t count = 1;
};

/// All but the offset of the next directory, which follows it.
std::string directory(const ImageLayout& layout, std::int64_t plane,
                      std::int64_t description_size) {
  const auto [kind, bits] = stored_type(layout.type);
  constexpr std::array sample_formats{SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT, SAMPLEFORMAT_IEEEFP};
  const auto entries = std::to_array<Entry>({
      {TIFFTAG_IMAGEWIDTH, TIFF_LONG, layout.shape.x},
      {TIFFTAG_IMAGELENGTH, TIFF_LONG, layout.shape.y},
      {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, bits},
      {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
      {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MINISBLACK},
      {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, description_offset, description_size},
      {TIFFTAG_STRIPOFFSETS, TIFF_LONG, header_size + plane * plane_bytes(layout)},
      {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1},
      {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, layout.shape.y},
      {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, plane_bytes(layout)},
      {TIFFTAG_XRESOLUTION, TIFF_RATIONAL, resolutions_offset},
      {TIFFTAG_YRESOLUTION, TIFF_RATIONAL, resolutions_offset + 8},
      {TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE},
      {TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, sample_formats.at(static_cast<int>(kind))},
  });
  std::string bytes;
  append(bytes, std::ssize(entries), 2);
  for (const Entry& entry : entries) {
    append(bytes, entry.tag, 2);
    append(bytes, entry.type, 2);
    append(bytes, entry.count, 4);
    append(bytes, entry.value, 4);
  }
  return bytes;
}

}  // namespace

void check_imagej_layout(const ImageLayout& layout) {
  if (plane_bytes(layout) > largest_offset - header_size) {
    throw InputError("a TIFF slice cannot exceed 4 GB, as those of {} would. Use .npy",
                     to_string(layout.shape));
  }
}

ImagejFrame imagej_frame(const ImageLayout& layout) {
  const std::int64_t planes = layout.shape.z * layout.channels;
  const std::string description = describe(layout);
  const std::string first = directory(layout, 0, std::ssize(description));
  const std::int64_t directory_size = std::ssize(first) + 4;
  const std::int64_t planes_end = header_size + planes * plane_bytes(layout);
  const std::int64_t padding = planes_end % 2;  // Directories start at even offsets.
  const bool all_fit = planes_end + padding + planes * directory_size <= largest_offset;
  const auto offset_after = [&](std::int64_t plane) {
    return all_fit && plane + 1 < planes ? planes_end + padding + plane * directory_size : 0;
  };

  std::string header = "II";
  append(header, TIFF_VERSION_CLASSIC, 2);
  append(header, first_directory_offset, 4);
  append_resolution(header, layout.voxel_size.x.value_or(1));
  append_resolution(header, layout.voxel_size.y.value_or(1));
  header += description;
  header.resize(first_directory_offset);
  header += first;
  append(header, offset_after(0), 4);
  header.resize(header_size);

  std::string trailer(padding, '\0');
  for (std::int64_t plane = 1; all_fit && plane < planes; ++plane) {
    trailer += directory(layout, plane, std::ssize(description));
    append(trailer, offset_after(plane), 4);
  }
  return {header, trailer};
}

}  // namespace lithify
