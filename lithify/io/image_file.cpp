#include "lithify/io/image_file.h"

#include <algorithm>
#include <array>

#include "lithify/core/error.h"
#include "lithify/io/bmp.h"
#include "lithify/io/hdf5.h"
#include "lithify/io/input_file.h"
#include "lithify/io/instruments/sidecar.h"
#include "lithify/io/jpeg.h"
#include "lithify/io/metaimage.h"
#include "lithify/io/npy.h"
#include "lithify/io/nrrd.h"
#include "lithify/io/png.h"
#include "lithify/io/raw.h"
#include "lithify/io/slice_folder.h"
#include "lithify/io/tiff_reader.h"
#include "lithify/io/vti.h"

namespace lithify {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view name;
  std::function<bool(std::string_view start)> begins;
  std::function<OpenImage(const SharedFile&, const FileOptions&)> open;
};

auto signature(std::string_view bytes) {
  return [bytes](std::string_view start) { return start.starts_with(bytes); };
}

auto without_options(OpenImage (*open)(const SharedFile&)) {
  return [open](const SharedFile& file, const FileOptions& /*options*/) { return open(file); };
}

const Format* find_format(const InputFile& file) {
  static const auto formats = std::to_array<Format>({
      {"TIFF", signature("II*\0"sv), without_options(open_tiff)},
      {"TIFF", signature("MM\0*"sv), without_options(open_tiff)},
      {"BigTIFF", signature("II+\0"sv), without_options(open_tiff)},
      {"BigTIFF", signature("MM\0+"sv), without_options(open_tiff)},
      {"PNG", signature("\x89PNG"), without_options(open_png)},
      {"JPEG", signature("\xff\xd8\xff"), without_options(open_jpeg)},
      {"BMP", begins_like_bmp, without_options(open_bmp)},
      {"NumPy", signature(npy_signature), without_options(open_npy)},
      {"NRRD", signature("NRRD000"), without_options(open_nrrd)},
      {"HDF5", begins_like_hdf5, open_hdf5},
      {"VTK", begins_like_vti, without_options(open_vti)},
      {"MetaImage", begins_like_metaimage, without_options(open_metaimage)},
  });
  const std::string start = file.read_text(0, std::min<std::int64_t>(file.size(), 8192));
  for (const Format& format : formats) {
    if (format.begins(start)) return &format;
  }
  return nullptr;
}

}  // namespace

OpenImage open_image(const std::filesystem::path& path, const FileOptions& options) {
  std::error_code ignored;  // InputFile reports it.
  if (std::filesystem::is_directory(path, ignored)) return open_slice_folder(path, options);
  const auto file = std::make_shared<const InputFile>(path);
  if (file->size() == 0) throw InputError("{} is empty", file->name());
  // Raw values can begin like any format.
  const Format* const format = fits_as_raw(*file, options) ? nullptr : find_format(*file);
  OpenImage result = format ? format->open(file, options) : open_raw(file, options);
  result.format = format ? format->name : "raw";
  add_sidecar(result, path);
  return result;
}

ImageFile read_image(const std::filesystem::path& path, const FileOptions& options) {
  const OpenImage file = open_image(path, options);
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
