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
  ImageFile (*read)(const InputFile&);
};

constexpr auto formats = std::to_array<Format>({
    {"II*\0"sv, "TIFF", read_tiff},
    {"MM\0*"sv, "TIFF", read_tiff},
    {"II+\0"sv, "BigTIFF", read_tiff},
    {"MM\0+"sv, "BigTIFF", read_tiff},
    {"\x89PNG", "PNG", read_png},
    {"\xff\xd8\xff", "JPEG", read_jpeg},
    {npy_signature, "NumPy", read_npy},
});

const Format* find_format(const InputFile& file) {
  const std::string start = file.read_text(0, std::min<std::int64_t>(file.size(), 8));
  for (const Format& format : formats) {
    if (start.starts_with(format.signature)) return &format;
  }
  return nullptr;
}

}  // namespace

ImageFile read_image(const std::filesystem::path& path) {
  std::error_code ignored;  // InputFile reports it.
  if (std::filesystem::is_directory(path, ignored)) return read_slice_folder(path);
  const InputFile file(path);
  if (file.size() == 0) throw InputError("{} is empty", file.name());
  const Format* const format = find_format(file);
  if (!format) throw InputError("{} is not a TIFF, PNG, JPEG or .npy image", file.name());
  ImageFile result = format->read(file);
  result.format = format->name;
  return result;
}

bool is_image_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && find_format(InputFile(path)) != nullptr;
}

}  // namespace lithify
