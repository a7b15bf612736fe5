// ImageJ reads a stack from its first directory alone, and needs the planes without gaps. libtiff
// would put a directory between them, so the few tags are written here. The other planes get their
// directories at the end, for other programs.

#include "lithify/io/tiff_frame.h"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "lithify/io/stored_type.h"

namespace lithify {
namespace {

// The header holds the signature, two resolutions, the description, the first directory and then
// any palette.
constexpr std::int64_t resolutions_offset = 16;
constexpr std::int64_t description_offset = 32;
constexpr std::int64_t first_directory_offset = 512;
constexpr std::int64_t palette_offset = 1024;
constexpr std::int64_t palette_values = std::int64_t{3} * 256;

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
std::int64_t resolution(std::optional<double> stated) {
  constexpr double scale = 1e9;
  const double edge = stated.value_or(1);
  return std::max(1LL, std::llround(scale / std::max(edge, 1.0))) |
         std::max(1LL, std::llround(scale * std::min(edge, 1.0))) << 32;
}

void append_palette(std::string& bytes, Palette palette) {
  palette.resize(256);
  for (int c = 0; c < 3; ++c) {
    for (const auto& colour : palette) append(bytes, std::int64_t{257} * colour[c], 2);
  }
}

struct Entry {
  int tag;
  TIFFDataType type;
  std::int64_t value;
  std::int64_t count = 1;
};

struct Stack {
  ImageLayout layout;
  bool has_palette;
  std::string description;
  bool is_big = false;

  int offset_bytes() const { return is_big ? 8 : 4; }
  std::int64_t planes() const { return layout.shape.z * layout.channels; }
  std::int64_t plane_bytes() const { return layout.bytes_per_slice() / layout.channels; }
  std::int64_t plane_offset(std::int64_t plane) const {
    return palette_offset + (has_palette ? 2 * palette_values : 0) + plane * plane_bytes();
  }
};

std::string directory(const Stack& stack, std::int64_t plane, std::int64_t next_offset) {
  const ImageLayout& layout = stack.layout;
  const auto [kind, bits] = stored_type(layout.type);
  constexpr std::array sample_formats{SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT, SAMPLEFORMAT_IEEEFP};
  const TIFFDataType offset_type = stack.is_big ? TIFF_LONG8 : TIFF_LONG;
  std::vector<Entry> entries{
      {TIFFTAG_IMAGEWIDTH, TIFF_LONG, layout.shape.x},
      {TIFFTAG_IMAGELENGTH, TIFF_LONG, layout.shape.y},
      {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, bits},
      {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
      {TIFFTAG_PHOTOMETRIC, TIFF_SHORT,
       stack.has_palette ? PHOTOMETRIC_PALETTE : PHOTOMETRIC_MINISBLACK},
      {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, description_offset, std::ssize(stack.description)},
      {TIFFTAG_STRIPOFFSETS, offset_type, stack.plane_offset(plane)},
      {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1},
      {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, layout.shape.y},
      {TIFFTAG_STRIPBYTECOUNTS, offset_type, stack.plane_bytes()},
      // A value that fits in an offset takes its place.
      {TIFFTAG_XRESOLUTION, TIFF_RATIONAL,
       stack.is_big ? resolution(layout.voxel_size.x) : resolutions_offset},
      {TIFFTAG_YRESOLUTION, TIFF_RATIONAL,
       stack.is_big ? resolution(layout.voxel_size.y) : resolutions_offset + 8},
      {TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE},
  };
  if (stack.has_palette)
    entries.push_back({TIFFTAG_COLORMAP, TIFF_SHORT, palette_offset, palette_values});
  entries.push_back({TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, sample_formats.at(static_cast<int>(kind))});

  std::string bytes;
  append(bytes, std::ssize(entries), stack.is_big ? 8 : 2);
  for (const Entry& entry : entries) {
    append(bytes, entry.tag, 2);
    append(bytes, entry.type, 2);
    append(bytes, entry.count, stack.offset_bytes());
    append(bytes, entry.value, stack.offset_bytes());
  }
  append(bytes, next_offset, stack.offset_bytes());
  return bytes;
}

}  // namespace

VolumeFrame tiff_frame(const ImageLayout& layout, const Palette& palette) {
  Stack stack{layout, !palette.empty(), describe(layout)};
  const std::int64_t planes = stack.planes();
  const std::int64_t padding =
      stack.plane_offset(planes) % 2;  // Directories start at even offsets.
  const std::int64_t directories_offset = stack.plane_offset(planes) + padding;
  stack.is_big = directories_offset + (planes - 1) * std::ssize(directory(stack, 0, 0)) >
                 std::numeric_limits<std::uint32_t>::max();
  const std::int64_t directory_size = std::ssize(directory(stack, 0, 0));
  const auto linked_directory = [&](std::int64_t plane) {
    return directory(stack, plane,
                     plane + 1 < planes ? directories_offset + plane * directory_size : 0);
  };

  std::string header = "II";
  append(header, stack.is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
  if (stack.is_big) append(header, stack.offset_bytes(), 4);
  append(header, first_directory_offset, stack.offset_bytes());
  header.resize(resolutions_offset);
  append(header, resolution(layout.voxel_size.x), 8);
  append(header, resolution(layout.voxel_size.y), 8);
  header += stack.description;
  header.resize(first_directory_offset);
  header += linked_directory(0);
  header.resize(palette_offset);
  if (stack.has_palette) append_palette(header, palette);

  std::string trailer(padding, '\0');
  for (std::int64_t plane = 1; plane < planes; ++plane) trailer += linked_directory(plane);
  return {header, trailer};
}

}  // namespace lithify
