#include "lithify/io/label_tiff.h"

#include <tiffio.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <vector>

#include "lithify/core/parallel.h"
#include "lithify/io/deflate.h"

namespace lithify {
namespace {

void require(bool succeeded) {
  if (!succeeded)
    throw std::system_error(errno, std::generic_category(), "cannot write a label image");
}

void describe_page(TIFF* tiff, const ImageLayout& layout, std::int64_t strip_rows) {
  const auto set = [&](std::uint32_t tag, std::int64_t value) {
    require(TIFFSetField(tiff, tag, static_cast<std::uint32_t>(value)) != 0);
  };
  set(TIFFTAG_IMAGEWIDTH, layout.shape.x);
  set(TIFFTAG_IMAGELENGTH, layout.shape.y);
  set(TIFFTAG_BITSPERSAMPLE, 8 * bytes_per_value(layout.type));
  set(TIFFTAG_SAMPLESPERPIXEL, 1);
  set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  set(TIFFTAG_ROWSPERSTRIP, strip_rows);
  if (const auto& [z, y, x] = layout.voxel_size; y && x) {
    set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1e4 / *x);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1e4 / *y);
  }
}

}  // namespace

void write_label_tiff(OutputFile& file, const ImageLayout& layout, const DrawRows& draw) {
  constexpr std::int64_t strip_pixels = 1 << 18;
  constexpr std::int64_t classic_limit = 3'900'000'000;
  const Shape& shape = layout.shape;
  const std::int64_t strip_rows = std::min(shape.y, divide_up(strip_pixels, shape.x));
  const std::int64_t strips_a_page = divide_up(shape.y, strip_rows);
  std::vector<std::string> strips(shape.z * strips_a_page);
  parallel_for(std::ssize(strips), [&](std::int64_t i) {
    const std::int64_t top = i % strips_a_page * strip_rows;
    const Range rows{top, std::min(shape.y, top + strip_rows)};
    Image strip({.shape = {1, rows.size(), shape.x}, .type = layout.type});
    std::ranges::fill(strip.bytes(), std::byte{0});
    draw(i / strips_a_page, rows, strip);
    strips[i] = deflate_bytes(strip.bytes());
  });
  std::int64_t bytes = 0;
  for (const std::string& strip : strips) bytes += std::ssize(strip);

  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  const auto stay_silent = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), stay_silent, nullptr);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
      TIFFOpenExt(file.temporary_path().c_str(), bytes < classic_limit ? "w" : "w8", options.get()),
      TIFFClose);
  require(tiff != nullptr);
  for (std::int64_t z = 0; z < shape.z; ++z) {
    describe_page(tiff.get(), layout, strip_rows);
    for (std::int64_t i = 0; i < strips_a_page; ++i) {
      std::string& strip = strips[z * strips_a_page + i];
      require(TIFFWriteRawStrip(tiff.get(), i, strip.data(), std::ssize(strip)) >= 0);
    }
    require(TIFFWriteDirectory(tiff.get()) != 0);
  }
}

}  // namespace lithify
