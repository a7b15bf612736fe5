#include "lithify/io/instruments/microscopes.h"

#include <cmath>
#include <format>

#include "lithify/core/text.h"
#include "lithify/io/instruments/settings.h"

namespace lithify {
namespace {

/// The pixels that were scanned. Zero where not stated.
struct Raster {
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// From "1280x960", "1280 960" or "1280 * 960".
Raster parse_raster(std::string_view text) {
  constexpr std::string_view between = "xX* \t";
  const auto length = [](std::string_view digits) {
    return parse_number<std::int64_t>(digits).value_or(0);
  };
  return {length(text.substr(0, text.find_first_of(between))),
          length(text.substr(text.find_last_of(between) + 1))};
}

std::int64_t rows_below(const Raster& raster, const Shape& shape) {
  return raster.height > 0 && raster.height < shape.y ? shape.y - raster.height : 0;
}

/// A picture that was cropped or resized since may still come with the microscope's text.
Scan if_unchanged(Scan scan, const Raster& raster, const Shape& shape) {
  if (raster.width <= 0 || raster.width == shape.x) return scan;
  return {.doubt = std::format("the microscope scanned {} pixels a row, but it has {}, so the "
                               "microscope's pixel size is not used",
                               raster.width, shape.x)};
}

VoxelSize square(std::optional<double> edge) { return {.y = edge, .x = edge}; }

VoxelSize from_metres(std::optional<double> width, std::optional<double> height) {
  const auto x = micrometres(width, "m");
  const auto y = micrometres(height, "m");
  return {.y = y ? y : x, .x = x};
}

}  // namespace

Scan read_fei(std::string_view text, const Shape& shape) {
  const Settings all(text);
  const Settings image = all.section("[Image]");
  const Raster raster{image.count("ResolutionX"), image.count("ResolutionY")};
  // DatabarHeight is 0 in some files that have a bar, so the scan's own height decides.
  Scan scan{.data_bar_rows = rows_below(raster, shape)};
  for (const std::string_view heading : {"[Scan]", "[EScan]", "[IScan]"}) {
    if (scan.pixel_size.x) break;
    const Settings beam = all.section(heading);
    scan.pixel_size = from_metres(beam.number("PixelWidth"), beam.number("PixelHeight"));
  }
  // The chamber camera states only the width of its view.
  if (const auto view = all.section("[IRBeam]").number("HFW"); view && !scan.pixel_size.x) {
    scan.pixel_size = from_metres(*view / shape.x, {});
  }
  return if_unchanged(scan, raster, shape);
}

Scan read_zeiss(std::string_view text, const Shape& shape) {
  const Settings settings(text);
  for (int line = 1; line < 4; ++line) take_line(text);
  // The fourth line and "Pixel Size" hold for a width of 1024, whatever the picture has.
  auto nominal = micrometres(parse_number<double>(take_line(text)), "m");
  if (!nominal) nominal = micrometres(settings.text("Pixel Size"));
  const auto scaled = micrometres(nominal.value_or(0) * 1024 / shape.x, "um");

  // This one is for the picture as it was saved, but has only four digits.
  const auto rounded = micrometres(settings.text("Image Pixel Size"));
  if (!rounded) {
    return if_unchanged({square(scaled)}, parse_raster(settings.text("Store resolution")), shape);
  }
  if (!scaled) return {square(rounded)};
  if (std::abs(*scaled / *rounded - 1) < 0.01) return {square(scaled)};
  return {.pixel_size = square(rounded),
          .doubt =
              "it is not as wide as the microscope's scan. If it was resized and not cropped, "
              "its pixel size is wrong: give --voxel-size"};
}

Scan read_tescan(std::string_view text, const Shape& shape) {
  const Settings settings(text);
  const std::int64_t strip = settings.count("ImageStripSize");
  return {from_metres(settings.number("PixelSizeX"), settings.number("PixelSizeY")),
          strip < shape.y ? strip : 0};
}

Scan read_jeol(std::string_view text, const Shape& shape) {
  const auto value = [settings = Settings(text, " \t")](const std::string& key) {
    return settings.text("$$" + key, settings.text("$" + key));
  };
  const double marker = micrometres(value("SM_MICRON_MARKER")).value_or(0);
  const double pixels = parse_number<double>(value("SM_MICRON_BAR")).value_or(0);
  const Raster raster = parse_raster(value("CM_FULL_SIZE"));
  const auto edge = pixels > 0 ? micrometres(marker / pixels, "um") : std::nullopt;
  return if_unchanged({square(edge), rows_below(raster, shape)}, raster, shape);
}

Scan read_hitachi(std::string_view text, const Shape& shape) {
  const Settings settings(text);
  const Raster raster = parse_raster(settings.text("DataSize"));
  // Other programs write a PixelSize too, in other units.
  if (raster.height <= 0 && text.find("[SemImageFile]") == std::string_view::npos) return {};
  return if_unchanged({square(micrometres(settings.number("PixelSize"), "nm"))}, raster, shape);
}

}  // namespace lithify
