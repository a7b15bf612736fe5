#include "lithify/io/instruments/sidecar.h"

#include <algorithm>
#include <array>
#include <format>

#include "lithify/core/words.h"
#include "lithify/io/input_file.h"
#include "lithify/io/text_file.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

/// Sidecars have a few kilobytes. A file of the same name may be anything, of any size.
constexpr std::int64_t bytes_read = 1 << 16;

Scan read_sidecar(const fs::path& path, const Shape& shape) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  const InputFile file(path);
  const std::string text = decode_text(file.read_text(0, std::min(file.size(), bytes_read))).text;
  for (const auto read : {read_tescan, read_jeol, read_hitachi}) {
    if (Scan scan = read(text, shape); scan != Scan()) return scan;
  }
  return {};
}

}  // namespace

void add_scan(OpenImage& image, const Scan& scan) {
  if (image.data_bar_rows == 0) image.data_bar_rows = scan.data_bar_rows;
  VoxelSize size = image.source.layout().voxel_size;
  if (size.x) return;
  if (!scan.doubt.empty()) image.notes.push_back(scan.doubt);
  if (!scan.pixel_size.x) return;
  size.x = scan.pixel_size.x;
  size.y = scan.pixel_size.y;
  image.source = image.source.map([size](Image slab) {
    slab.set_voxel_size(size);
    return slab;
  });
}

void add_sidecar(OpenImage& image, const fs::path& path) {
  // A volume made from the picture may have its name too.
  if (!is_one_of(image.format, "TIFF BigTIFF PNG JPEG BMP")) return;
  // Tescan names its file "rock-tif.hdr" for "rock.tif".
  std::string tescan = lower_case(path.extension().string()) + ".hdr";
  tescan.front() = '-';
  for (const std::string_view ending : std::to_array<std::string_view>({tescan, ".txt", ".TXT"})) {
    const fs::path sidecar = fs::path(path).replace_extension() += ending;
    const Scan scan = read_sidecar(sidecar, image.source.shape());
    if (scan == Scan()) continue;
    if (scan.pixel_size.x && !image.source.layout().voxel_size.x) {
      image.notes.push_back(std::format("its pixel size is from {}", sidecar.filename().string()));
    }
    add_scan(image, scan);
    return;
  }
}

}  // namespace lithify
