#include "lithify/io/image_file.h"

#include <algorithm>
#include <array>

#include "lithify/core/error.h"
#include "lithify/io/input_file.h"
#include "lithify/io/jpeg.h"
#include "lithify/io/npy.h"
#include "lithify/io/png.h"
#include "lithify/io/slice_folder.h"
#include "lithify/io/tiff_reader.h"

namespace lithify {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view signature;
  std::string_view name;
  OpenImage (*open)(const SharedFile&);
};

constexpr auto formats = std::to_array<Format>({
    {"II*\0"sv, "TIFF", open_tiff},
    {"MM\0*"sv, "TIFF", open_tiff},
    {"II+\0"sv, "BigTIFF", open_tiff},
    {"MM\0+"sv, "BigTIFF", open_tiff},
    {"\x89PNG", "PNG", open_png},
    {"\xff\xd8\xff", "JPEG", open_jpeg},
    {npy_signature, "NumPy", open_npy},
});

const Format* find_format(const InputFile& file) {
  const std::string start = file.read_text(0, std::min<std::int64_t>(file.size(), 8));
  for (const Format& format : formats) {
    if (start.starts_with(format.signature)) return &format;
  }
  return nullptr;
}

}  // namespace

OpenImage open_image(const std::filesystem::path& path, const FileOptions& /*options*/) {
  std::error_code ignored;  // InputFile reports it.
  if (std::filesystem::is_directory(path, ignored)) return open_slice_folder(path);
  const auto file = std::make_shared<const InputFile>(path);
  if (file->size() == 0) throw InputError("{} is empty", file->name());
  const Format* const format = find_format(*file);
  if (!format) throw InputError("{} is not a TIFF, PNG, JPEG or .npy image", file->name());
  OpenImage result = format->open(file);
  result.format = format->name;
  return result;
}

ImageFile read_image(const std::filesystem::path& path) {
  const OpenImage file = open_image(path);
  return {file, stored_values(file, file.source.read_all()).read_all()};
}

ImageSource stored_values(const OpenImage& file, const ImageSource& part, const Monitor& monitor) {
  // Another program may have changed the values and kept the mark.
  const auto is_binary = [](const Image& slab) {
    std::uint8_t bits = 0;
    for (const std::uint8_t value : slab.values<std::uint8_t>()) bits |= value;
    return bits <= 1;
  };
  if (!file.is_marked_as_mask || !part.all_slabs(monitor, "Checking the mask", is_binary))
    return part;
  return part.map([](const Image& slab) { return slab.viewed_as(DataType::boolean); });
}

bool is_image_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && find_format(InputFile(path)) != nullptr;
}

}  // namespace lithify
