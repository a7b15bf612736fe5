// VTK's XML image data. Appended values follow an underscore and their length, so the file as a
// whole is not XML. The attributes SpacingUnits and Boolean are ours, and VTK ignores them.

#include "lithify/io/vti.h"

#include <algorithm>
#include <pugixml.hpp>

#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/io/stored_array.h"
#include "lithify/io/text_header.h"

namespace lithify {
namespace {

/// With one array, the XML before the values is far shorter.
constexpr std::int64_t longest_xml = 1 << 20;

[[noreturn]] void refuse_form(const InputFile& file) {
  throw InputError(
      "{} cannot be read: of VTK's forms, only one uncompressed array of raw appended values is. "
      "Save it as .mha",
      file.name());
}

/// A cell lies between two points.
Shape read_shape(const HeaderFields& fields, bool is_cells) {
  const auto extent = fields.numbers<std::int32_t>("Extent");
  if (extent.size() != 6 || extent != fields.numbers<std::int32_t>("WholeExtent")) {
    fields.refuse("Extent");
  }
  const auto length = [&](std::size_t axis) {
    const std::int64_t steps = std::int64_t{extent[2 * axis + 1]} - extent[2 * axis];
    return is_cells && steps > 0 ? steps : steps + 1;
  };
  return {length(2), length(1), length(0)};
}

std::vector<StatedEdge> read_edges(const HeaderFields& fields) {
  const auto units = split_words(fields.text("SpacingUnits"));
  std::vector<StatedEdge> edges;
  for (const double length : fields.numbers<double>("Spacing")) {
    edges.push_back({length, edges.size() < units.size() ? units[edges.size()] : ""});
  }
  return edges;
}

}  // namespace

bool begins_like_vti(std::string_view start) {
  return start.starts_with('<') && start.find("<VTKFile") != std::string_view::npos;
}

OpenImage open_vti(const SharedFile& file) {
  const std::string start = file->read_text(0, std::min(file->size(), longest_xml));
  const std::size_t underscore = start.find('_', start.find("<AppendedData"));
  if (underscore == std::string::npos) refuse_form(*file);
  const std::string xml = start.substr(0, underscore) + "</AppendedData></VTKFile>";
  pugi::xml_document document;
  if (const auto result = document.load_buffer(xml.data(), xml.size()); !result) {
    file->refuse_as_damaged(result.description());
  }
  const pugi::xpath_node_set arrays = document.select_nodes("/VTKFile/ImageData/Piece/*/DataArray");
  if (arrays.size() != 1) refuse_form(*file);
  const pugi::xml_node values = arrays.first().node();
  const pugi::xml_node root = document.child("VTKFile");
  HeaderFields fields(*file);
  for (const pugi::xml_node node : {root, root.child("AppendedData"), root.child("ImageData"),
                                    values.parent().parent(), values}) {
    for (const pugi::xml_attribute field : node.attributes())
      fields.set(field.name(), field.value());
  }
  if (fields.text("format") != "appended" || fields.text("encoding") != "raw" ||
      !fields.text("compressor").empty()) {
    refuse_form(*file);
  }

  OpenImage image;
  StoredArray array{
      .shape = read_shape(fields, std::string_view(values.parent().name()) == "CellData"),
      .channels = fields.count("NumberOfComponents", 1, 1),
      .voxel_size = stated_voxel_size(read_edges(fields), image.notes)};
  if (!set_numpy_type(array, lower_case(fields.text("type")))) fields.refuse("type");
  if (fields.text("byte_order") == "BigEndian") array.order = std::endian::big;
  const std::int64_t length_bytes = fields.text("header_type") == "UInt64" ? 8 : 4;
  image.source = array_source(
      file, array,
      static_cast<std::int64_t>(underscore) + 1 + fields.count("offset", 0, 0) + length_bytes);
  image.is_marked_as_mask =
      fields.text("Boolean") == "true" && array.type == StoredType() && !array.is_boolean;
  return image;
}

VolumeFrame vti_frame(const ImageLayout& layout) {
  const auto [z, y, x] = layout.voxel_size;
  const auto unit = [](std::optional<double> edge) { return edge ? "um" : "voxel"; };
  std::string type = to_string(stored_type(layout.type));
  for (char& letter : std::span(type).first(type.starts_with('u') ? 2 : 1)) letter += 'A' - 'a';
  std::string header = std::format(
      R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <ImageData WholeExtent="{0}" Origin="0 0 0" Spacing="{1}" SpacingUnits="{2}">
    <Piece Extent="{0}">
      <PointData Scalars="values">
        <DataArray type="{3}" Name="values" NumberOfComponents="{4}" format="appended" offset="0"{5}/>
      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
_)",
      std::format("0 {} 0 {} 0 {}", layout.shape.x - 1, layout.shape.y - 1, layout.shape.z - 1),
      std::format("{} {} {}", x.value_or(1), y.value_or(1), z.value_or(1)),
      std::format("{} {} {}", unit(x), unit(y), unit(z)), type, layout.channels,
      layout.type == DataType::boolean ? R"( Boolean="true")" : "");
  const std::int64_t length = layout.shape.z * layout.bytes_per_slice();
  header.append(reinterpret_cast<const char*>(&length), sizeof(length));
  return {header, "\n  </AppendedData>\n</VTKFile>\n"};
}

}  // namespace lithify
