// Teem's Nearly Raw Raster Data: lines of "field: value" up to a blank one, with the fastest axis
// first.

#include "lithify/io/nrrd.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/io/data_files.h"

namespace lithify {
namespace {

/// NumPy's name, and NRRD's without their blanks. The first of those is the one written.
constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"uint8", "uint8 uchar unsignedchar uint8_t"},
    {"int8", "int8 signedchar int8_t"},
    {"uint16", "uint16 ushort unsignedshort unsignedshortint uint16_t"},
    {"int16", "int16 short shortint signedshort signedshortint int16_t"},
    {"uint32", "uint32 uint unsignedint uint32_t"},
    {"int32", "int32 int signedint int32_t"},
    {"uint64", "uint64 ulonglong unsignedlonglong unsignedlonglongint uint64_t"},
    {"int64", "int64 longlong longlongint signedlonglong signedlonglongint int64_t"},
    {"float32", "float"},
    {"float64", "double"},
});

struct StatedAxis {
  std::int64_t length = 0;
  std::string kind{};  ///< Empty if not stated.
  StatedEdge edge{};

  bool is_channels() const { return !is_one_of(kind, "domain space time") && !kind.empty(); }
};

HeaderFields read_fields(const InputFile& file, LineReader& lines) {
  HeaderFields fields(file);
  while (const auto line = lines.next()) {
    if (line->empty()) break;
    const std::size_t colon = line->find(':');
    if (colon == std::string::npos || line->starts_with('#')) continue;
    // "key:=value" is a writer's own, whatever its key.
    const std::size_t end = line->compare(colon, 2, ":=") == 0 ? colon + 2 : colon;
    fields.set(line->substr(0, end), line->substr(std::max(end, colon + 1)));
    if (fields.text("data file") == "LIST" || fields.text("data file").starts_with("LIST ")) break;
  }
  return fields;
}

Encoding read_encoding(const HeaderFields& fields) {
  const std::string name = lower_case(fields.text("encoding"));
  if (is_one_of(name, "gz gzip")) return Encoding::deflate;
  if (is_one_of(name, "bz2 bzip2")) return Encoding::bzip2;
  if (is_one_of(name, "txt text ascii")) return Encoding::text;
  if (name == "hex") return Encoding::hex;
  if (name != "raw") fields.refuse("encoding");
  return Encoding::raw;
}

StoredArray read_type(const HeaderFields& fields, Encoding encoding) {
  std::string name = lower_case(fields.text("type"));
  std::erase(name, ' ');
  const auto* const type =
      std::ranges::find_if(types, [&](const auto& entry) { return is_one_of(name, entry.second); });
  StoredArray array;
  if (type == types.end() || !set_numpy_type(array, type->first)) fields.refuse("type");
  const std::string order = lower_case(fields.text("endian"));
  if (array.type.bits > 8 && encoding != Encoding::text && !is_one_of(order, "little big")) {
    fields.refuse("endian");
  }
  if (order == "big") array.order = std::endian::big;
  return array;
}

/// The i-th string between quotation marks, or nothing.
std::string quoted_word(std::string_view text, std::size_t i) {
  const auto parts = split(text.substr(0, 4096), '"');
  return 2 * i + 1 < parts.size() ? std::string(parts[2 * i + 1]) : "";
}

/// Takes one "(x,y,z)" or "none" from the start of `text`. A rotated image is not resampled.
void take_direction(const HeaderFields& fields, std::string_view& text, StatedAxis& axis) {
  text = trim(text);
  if (text.starts_with("none")) {
    text.remove_prefix(4);
    if (axis.kind.empty()) axis.kind = "list";
    return;
  }
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end > 4096) fields.refuse("space directions");
  std::vector<double> steps;
  for (const std::string_view part : split(text.substr(1, end - 1), ',')) {
    const auto step = parse_number<double>(trim(part));
    if (!step) fields.refuse("space directions");
    steps.push_back(std::abs(*step));
  }
  text.remove_prefix(end + 1);
  axis.edge = {
      0, quoted_word(fields.text("space units"), std::ranges::max_element(steps) - steps.begin())};
  for (const double step : steps) axis.edge.length = std::hypot(axis.edge.length, step);
}

std::vector<StatedAxis> read_axes(const HeaderFields& fields) {
  const auto lengths = fields.numbers<std::int64_t>("sizes");
  const std::int64_t count = fields.count("dimension", 0, 2);
  if (count == 0 || count > 16) fields.refuse("dimension");
  if (std::ssize(lengths) != count) fields.refuse("sizes");
  const auto kinds = split_words(lower_case(fields.text("kinds")));
  const auto spacings = fields.numbers<double>("spacings");
  std::string_view directions = fields.text("space directions");
  const bool has_directions = !directions.empty();

  std::vector<StatedAxis> axes(lengths.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i].length = lengths[i];
    if (i < kinds.size() && !is_one_of(kinds[i], "??? none")) axes[i].kind = kinds[i];
    if (i < spacings.size()) axes[i].edge = {spacings[i], quoted_word(fields.text("units"), i)};
    if (has_directions) take_direction(fields, directions, axes[i]);
  }
  return axes;
}

void apply_axes(std::vector<StatedAxis> axes, const InputFile& file, StoredArray& array,
                OpenImage& image) {
  const bool is_unnamed_colour =
      axes.size() == 4 && axes[0].kind.empty() && axes[0].length <= 4 && !axes[3].is_channels();
  if (axes.size() > 2 && (axes[0].is_channels() || is_unnamed_colour)) {
    array.channels = axes[0].length;
    image.has_alpha = axes[0].kind == "rgba-color" && array.channels == 4;
    axes.erase(axes.begin());
  }
  while (axes.size() > 3 && axes.back().length == 1) axes.pop_back();
  if (axes.size() > 3 || axes.back().kind.ends_with("color")) {
    throw InputError(
        "{} is a series of images, or has its channels after x and y. Save one by itself",
        file.name());
  }
  axes.resize(3, {.length = 1});
  array.shape = {axes[2].length, axes[1].length, axes[0].length};
  array.voxel_size = stated_voxel_size({axes[0].edge, axes[1].edge, axes[2].edge}, image.notes);
}

}  // namespace

OpenImage open_nrrd(const SharedFile& file) {
  LineReader lines(*file);
  const HeaderFields fields = read_fields(*file, lines);
  DataPlace place{.encoding = read_encoding(fields),
                  .line_skip = fields.count("line skip", 0, 0),
                  .byte_skip = fields.count("byte skip", 0, -1)};
  if (fields.text("data file").empty()) {
    place.start = lines.offset();
  } else {
    place.names = data_file_names(fields, "data file", lines);
  }
  OpenImage image;
  StoredArray array = read_type(fields, place.encoding);
  apply_axes(read_axes(fields), *file, array, image);
  open_data(file, array, place, image);
  image.is_marked_as_mask = fields.text("boolean:=") == "true" && array.type == StoredType();
  return image;
}

std::string nrrd_header(const ImageLayout& layout) {
  const auto [lengths, edges] = AxesFromX(layout);
  const bool has_channels = layout.channels > 1;
  std::string kinds = has_channels ? " vector" : "";
  std::string spacings = has_channels ? " nan" : "";
  std::string units = has_channels ? R"( "")" : "";
  for (const std::optional<double>& edge : edges) {
    kinds += " domain";
    spacings += edge ? std::format(" {}", *edge) : " nan";
    units += edge ? R"( "um")" : R"( "")";
  }
  const std::string_view names =
      std::ranges::find(types, to_string(stored_type(layout.type)), [](const auto& entry) {
        return entry.first;
      })->second;
  std::string header = std::format(
      "NRRD0004\ntype: {}\ndimension: {}\nsizes: {}{}\nkinds:{}\nendian: little\nencoding: raw\n",
      names.substr(0, names.find(' ')), lengths.size() + (has_channels ? 1 : 0),
      has_channels ? std::format("{} ", layout.channels) : "", join_numbers(lengths, " "), kinds);
  if (layout.voxel_size != VoxelSize())
    header += std::format("spacings:{}\nunits:{}\n", spacings, units);
  if (layout.type == DataType::boolean) header += "boolean:=true\n";
  return header + '\n';
}

}  // namespace lithify
