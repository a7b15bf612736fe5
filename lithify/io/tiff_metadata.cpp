#include "lithify/io/tiff_metadata.h"

#include <array>

#include "lithify/io/text_file.h"

namespace lithify {
namespace {

struct MicroscopeTag {
  std::uint32_t id;
  Scan (*read)(std::string_view text, const Shape& shape);
};

/// Windows' comment tag, which is UTF-16.
Scan read_hitachi_comment(std::string_view bytes, const Shape& shape) {
  return read_hitachi(decode_text(bytes, "UTF-16LE").text, shape);
}

constexpr auto microscope_tags = std::to_array<MicroscopeTag>({
    {34682, read_fei},
    {34680, read_fei},
    {34118, read_zeiss},
    {50431, read_tescan},
    {40092, read_hitachi_comment},
});

}  // namespace

StackDescription read_stack_tags(const TiffHandle& tiff, const PageFormat& format,
                                 std::int64_t pages) {
  return read_stack_description(tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION),
                                {.name = tiff.file().name(),
                                 .pages = pages,
                                 .values = format.height * format.width * format.samples,
                                 .samples = format.samples,
                                 .x_resolution = tiff.tag<float>(TIFFTAG_XRESOLUTION),
                                 .y_resolution = tiff.tag<float>(TIFFTAG_YRESOLUTION)});
}

Scan read_microscope_tags(const TiffHandle& tiff, const Shape& shape) {
  for (const auto& [id, read] : microscope_tags) {
    const std::string text = tiff.text_tag(id);
    if (text.empty()) continue;
    if (Scan scan = read(text, shape); scan != Scan()) return scan;
  }
  return {};
}

}  // namespace lithify
