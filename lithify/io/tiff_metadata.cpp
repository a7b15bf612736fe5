#include "lithify/io/tiff_metadata.h"

#include <cmath>
#include <map>

#include "lithify/core/error.h"
#include "lithify/core/text.h"

namespace lithify {
namespace {

/// Lines of key=value. Below a line "[Section]", keys are "[Section]key".
class Settings {
 public:
  explicit Settings(std::string_view text) {
    std::string section;
    for (const std::string_view line : split(text, '\n')) {
      const std::size_t equals = line.find('=');
      if (line.starts_with('[')) {
        section = trim(line);
      } else if (equals != std::string_view::npos) {
        values_.emplace(section + std::string(trim(line.substr(0, equals))),
                        trim(line.substr(equals + 1)));
      }
    }
  }

  std::string text(const std::string& key, const std::string& otherwise = "") const {
    const auto entry = values_.find(key);
    return entry == values_.end() ? otherwise : entry->second;
  }
  std::optional<double> number(const std::string& key) const {
    return parse_number<double>(text(key));
  }
  std::int64_t count(const std::string& key) const {
    return std::max(parse_number<std::int32_t>(text(key)).value_or(1), 1);
  }

 private:
  std::map<std::string, std::string> values_;
};

/// Rounded to seven digits: all that a TIFF resolution holds, and 2.5 stays 2.5.
std::optional<double> micrometres(double length, std::string_view unit) {
  // ImageJ escapes the micro sign, or leaves it in Latin-1.
  if (unit == "\\u00B5m" || unit == "\\u00b5m" || unit == "\xb5m") unit = "um";
  const double edge = std::abs(length) * micrometres_per(unit).value_or(0);
  if (!std::isnormal(edge)) return std::nullopt;
  return parse_number<double>(std::format("{:.7g}", edge));
}

void read_imagej(const TiffHandle& tiff, const Settings& settings, TiffMetadata& metadata) {
  const std::int64_t frames = settings.count("frames");
  if (frames > 1 && settings.count("slices") > 1) {
    throw InputError("{} is a series of {} volumes. Save one frame by itself", tiff.file().name(),
                     frames);
  }
  metadata.planes = settings.count("images");
  metadata.channels = settings.count("channels");
  metadata.is_boolean = settings.text("boolean") == "true";

  const std::string unit = settings.text("unit");
  VoxelSize& size = metadata.voxel_size;
  size.x = micrometres(1.0 / tiff.tag<float>(TIFFTAG_XRESOLUTION), unit);
  size.y = micrometres(1.0 / tiff.tag<float>(TIFFTAG_YRESOLUTION), settings.text("yunit", unit));
  const auto spacing = settings.number("spacing");
  if (frames > 1) {
    metadata.notes.push_back(std::format("its {} time frames are taken as slices", frames));
  } else if (spacing || metadata.planes > metadata.channels) {
    size.z = micrometres(spacing.value_or(1), settings.text("zunit", unit));
    if (size.z && !spacing) {
      metadata.notes.push_back(std::format(
          "it states no slice spacing, which to ImageJ means {} um. If wrong, give --voxel-size",
          *size.z));
    }
  }
}

void read_fei(const TiffHandle& tiff, const Settings& settings, TiffMetadata& metadata) {
  // An image that was cropped or resized since may still carry the instrument's text.
  if (settings.count("[Image]ResolutionX") != tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH)) return;
  metadata.voxel_size.x = micrometres(settings.number("[Scan]PixelWidth").value_or(0), "m");
  metadata.voxel_size.y = micrometres(settings.number("[Scan]PixelHeight").value_or(0), "m");
  // DatabarHeight is 0 in some files that have a bar, so the scan's own height decides.
  const std::int64_t height = tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::int64_t scanned = settings.count("[Image]ResolutionY");
  if (scanned > 1 && scanned < height) metadata.data_bar_rows = height - scanned;
}

/// OME's XML gives the order of the pages. Without reading it, they must all be slices.
void check_ome(const TiffHandle& tiff, std::string_view xml) {
  const auto size = [&](std::string_view attribute) {
    const std::size_t start = xml.find(attribute);
    if (start == std::string_view::npos) return 1;
    const std::string_view rest = xml.substr(start + attribute.size());
    return parse_number<int>(rest.substr(0, rest.find('"'))).value_or(1);
  };
  if (size(" SizeC=\"") > tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) ||
      (size(" SizeT=\"") > 1 && size(" SizeZ=\"") > 1)) {
    throw InputError(
        "{} is an OME-TIFF with several channels or times. Save it from Fiji as an ordinary TIFF",
        tiff.file().name());
  }
}

}  // namespace

TiffMetadata read_tiff_metadata(const TiffHandle& tiff) {
  constexpr std::uint32_t fei_tag = 34682;
  TiffMetadata metadata;
  const std::string description = tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION);
  if (description.starts_with("ImageJ=")) read_imagej(tiff, Settings(description), metadata);
  if (description.find("<OME") != std::string::npos) check_ome(tiff, description);
  if (const std::string text = tiff.text_tag(fei_tag); !text.empty()) {
    read_fei(tiff, Settings(text), metadata);
  }
  return metadata;
}

}  // namespace lithify
