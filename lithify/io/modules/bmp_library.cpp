#include "lithify/io/modules/bmp_library.h"

#include <FreeImage.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>

namespace lithify {
namespace {

using Bitmap = std::unique_ptr<FIBITMAP, decltype(&FreeImage_Unload)>;

/// FreeImage's own streams hand over part of a read that is too long. It then overlooks that a file
/// is cut short, and a corrupt run can write past its row.
struct Stream {
  std::string_view contents;
  std::int64_t position = 0;
  bool has_failed = false;

  static unsigned read(void* buffer, unsigned size, unsigned count, fi_handle handle) {
    auto& [contents, position, has_failed] = *static_cast<Stream*>(handle);
    const std::uint64_t bytes = std::uint64_t{size} * count;
    has_failed = has_failed || position < 0 || position + bytes > contents.size();
    if (has_failed) return 0;
    std::memcpy(buffer, contents.data() + position, bytes);
    position += bytes;
    return count;
  }

  static int seek(fi_handle handle, long offset, int origin) {
    std::int64_t& position = static_cast<Stream*>(handle)->position;
    position = offset + (origin == SEEK_CUR ? position : 0);
    return 0;
  }

  static long tell(fi_handle handle) { return static_cast<Stream*>(handle)->position; }
};

Bitmap load(std::string_view contents, int flags) {
  FreeImageIO functions{Stream::read, nullptr, Stream::seek, Stream::tell};
  Stream stream{contents};
  Bitmap bitmap(FreeImage_LoadFromHandle(FIF_BMP, &functions, &stream, flags), FreeImage_Unload);
  if (stream.has_failed) bitmap.reset();
  return bitmap;
}

std::optional<BmpLibrary::Header> read_header(std::string_view start) {
  const Bitmap bitmap = load(start, FIF_LOAD_NOPIXELS);
  if (!bitmap) return std::nullopt;
  BmpLibrary::Header header{FreeImage_GetHeight(bitmap.get()), FreeImage_GetWidth(bitmap.get()),
                            FreeImage_GetBPP(bitmap.get())};
  for (const RGBQUAD& colour :
       std::span(FreeImage_GetPalette(bitmap.get()), FreeImage_GetColorsUsed(bitmap.get()))) {
    header.palette.push_back({colour.rgbRed, colour.rgbGreen, colour.rgbBlue});
  }
  return header;
}

bool decode(std::string_view contents, std::span<const int> bytes_of_pixel,
            std::span<std::uint8_t> values) {
  Bitmap bitmap = load(contents, 0);
  if (bitmap && FreeImage_GetBPP(bitmap.get()) == 16) {
    bitmap.reset(FreeImage_ConvertTo24Bits(bitmap.get()));
  }
  if (!bitmap) return false;
  const std::size_t height = FreeImage_GetHeight(bitmap.get());
  const std::size_t width = FreeImage_GetWidth(bitmap.get());
  const std::size_t step = FreeImage_GetBPP(bitmap.get()) / 8;
  if (height * width * bytes_of_pixel.size() != values.size()) return false;

  std::uint8_t* next = values.data();
  for (std::size_t y = height; y-- > 0;) {
    const BYTE* const row = FreeImage_GetScanLine(bitmap.get(), y);
    if (step == 0) {
      for (std::size_t x = 0; x < width; ++x) FreeImage_GetPixelIndex(bitmap.get(), x, y, next++);
    } else if (step == 1) {
      next = std::copy_n(row, width, next);
    } else {
      for (std::size_t x = 0; x < width; ++x) {
        for (const int byte : bytes_of_pixel) *next++ = row[x * step + byte];
      }
    }
  }
  return true;
}

}  // namespace
}  // namespace lithify

extern "C" const lithify::BmpLibrary* lithify_bmp() {
  static constexpr lithify::BmpLibrary library{lithify::read_header, lithify::decode};
  return &library;
}
