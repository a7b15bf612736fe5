// ITK's MetaImage: lines of "Field = value" that end with ElementDataFile, with x first.

#include "lithify/io/metaimage.h"

#include <algorithm>
#include <array>

#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/io/data_files.h"

namespace lithify {
namespace {

struct TypeName {
  std::string_view numpy;
  std::string_view own;
};

constexpr auto types = std::to_array<TypeName>({
    {"uint8", "MET_UCHAR"},
    {"int8", "MET_CHAR"},
    {"uint16", "MET_USHORT"},
    {"int16", "MET_SHORT"},
    {"uint32", "MET_UINT"},
    {"int32", "MET_INT"},
    {"uint32", "MET_ULONG"},
    {"int32", "MET_LONG"},
    {"uint64", "MET_ULONG_LONG"},
    {"int64", "MET_LONG_LONG"},
    {"float32", "MET_FLOAT"},
    {"float64", "MET_DOUBLE"},
});

constexpr std::string_view axis_letters = "xyz";

HeaderFields read_fields(const InputFile& file, LineReader& lines) {
  HeaderFields fields(file);
  while (const auto line = lines.next()) {
    const std::size_t equals = line->find('=');
    if (equals != std::string::npos) fields.set(line->substr(0, equals), line->substr(equals + 1));
    if (!fields.text("ElementDataFile").empty()) break;
  }
  return fields;
}

bool is_true(const HeaderFields& fields, std::string_view name) {
  return fields.text(name).find_first_of("Tt1") == 0;
}

StoredArray read_array(const HeaderFields& fields, const InputFile& file) {
  StoredArray array;
  std::string name = fields.text("ElementType");
  name = name.substr(0, name.find("_ARRAY"));
  const auto* const type = std::ranges::find(types, name, &TypeName::own);
  if (type == types.end() || !set_numpy_type(array, type->numpy)) fields.refuse("ElementType");
  if (is_true(fields, "ElementByteOrderMSB") || is_true(fields, "BinaryDataByteOrderMSB")) {
    array.order = std::endian::big;
  }

  auto lengths = fields.numbers<std::int64_t>("DimSize");
  const std::int64_t count = fields.count("NDims", std::ssize(lengths), 2);
  if (std::ssize(lengths) < std::max<std::int64_t>(count, 2)) fields.refuse("DimSize");
  lengths.resize(count);
  while (lengths.size() > 3 && lengths.back() == 1) lengths.pop_back();
  if (lengths.size() > 3) {
    throw InputError("{} is a series of volumes. Save one by itself", file.name());
  }
  std::ranges::reverse(lengths);
  set_axes(array, lengths);
  array.channels = fields.count("ElementNumberOfChannels", 1, 1);
  return array;
}

/// Few files have DistanceUnits. UnknownSpacing is ours, since every axis needs a number.
std::vector<StatedEdge> read_edges(const HeaderFields& fields) {
  auto lengths = fields.numbers<double>("ElementSpacing");
  if (lengths.empty()) lengths = fields.numbers<double>("ElementSize");
  std::vector<StatedEdge> edges(std::min(lengths.size(), axis_letters.size()));
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (fields.text("UnknownSpacing").find(axis_letters[i]) != std::string::npos) continue;
    edges[i] = {lengths[i], fields.text("DistanceUnits")};
  }
  return edges;
}

DataPlace read_place(const HeaderFields& fields, LineReader& lines) {
  DataPlace place;
  if (is_true(fields, "CompressedData")) place.encoding = Encoding::deflate;
  if (!fields.text("BinaryData").empty() && !is_true(fields, "BinaryData")) {
    place.encoding = Encoding::text;
  }
  const std::int64_t header_size = fields.count("HeaderSize", 0, -1);
  place.start = std::max<std::int64_t>(header_size, 0);
  if (header_size < 0 && place.encoding == Encoding::raw) place.byte_skip = -1;
  if (lower_case(fields.text("ElementDataFile")) == "local") {
    place.start = std::max(place.start, lines.offset());
  } else {
    place.names = data_file_names(fields, "ElementDataFile", lines);
  }
  return place;
}

}  // namespace

bool begins_like_metaimage(std::string_view start) {
  // It has no signature, and its fields come in any order.
  const auto lines = split(start.substr(0, start.find('\0')), '\n');
  return std::ranges::any_of(lines, [](std::string_view line) {
    return line.find('=') != std::string_view::npos &&
           trim(line.substr(0, line.find('='))) == "NDims";
  });
}

OpenImage open_metaimage(const SharedFile& file) {
  LineReader lines(*file);
  const HeaderFields fields = read_fields(*file, lines);
  OpenImage image;
  StoredArray array = read_array(fields, *file);
  array.voxel_size = stated_voxel_size(read_edges(fields), image.notes);
  open_data(file, array, read_place(fields, lines), image);
  image.is_marked_as_mask = is_true(fields, "Boolean") && array.type == StoredType();
  return image;
}

std::string metaimage_header(const ImageLayout& layout, std::string_view data_file) {
  const auto [lengths, edges] = AxesFromX(layout);
  std::string header = std::format(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = False\n"
      "CompressedData = False\nDimSize = {}\n",
      lengths.size(), join_numbers(lengths, " "));
  if (layout.voxel_size != VoxelSize()) {
    // ITK takes millimetres for granted.
    header += "DistanceUnits = mm\nElementSpacing =";
    std::string unknown;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      header += std::format(" {:.14g}", edges[i].value_or(1000) / 1000);
      if (!edges[i]) unknown += axis_letters[i];
    }
    header += unknown.empty() ? "\n" : std::format("\nUnknownSpacing = {}\n", unknown);
  }
  if (layout.type == DataType::boolean) header += "Boolean = True\n";
  if (layout.channels > 1) header += std::format("ElementNumberOfChannels = {}\n", layout.channels);
  return std::format(
      "{}ElementType = {}\nElementDataFile = {}\n", header,
      std::ranges::find(types, to_string(stored_type(layout.type)), &TypeName::numpy)->own,
      data_file);
}

}  // namespace lithify
