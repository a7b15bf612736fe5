// An OME-TIFF's XML lists images. Each has planes along Z, C and T in its DimensionOrder, and
// TiffData elements that put runs of those planes on runs of pages, in this file or in others.

#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "lithify/core/error.h"
#include "lithify/core/text.h"
#include "lithify/io/instruments/settings.h"
#include "lithify/io/instruments/stack_axes.h"

namespace lithify {
namespace {

using Node = pugi::xml_node;

constexpr std::string_view axis_names = "TZC";
using Position = std::array<std::int64_t, 3>;  // Along those axes.

/// Whatever their namespace prefix.
std::vector<Node> children(Node parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node child : parent) {
    const std::string_view full_name = child.name();
    if (full_name.substr(full_name.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

std::int64_t integer(Node node, const std::string& name, std::int64_t otherwise) {
  return std::max(node.attribute(name.c_str()).as_llong(otherwise), 0LL);
}

std::int64_t size_along(Node pixels, char axis) {
  return std::max<std::int64_t>(integer(pixels, std::string("Size") + axis, 1), 1);
}

double value_count(Node pixels) {
  double count = 1;
  for (const char axis : std::string_view("XYZCT")) count *= size_along(pixels, axis);
  return count;
}

std::optional<double> physical_size(Node pixels, char axis) {
  const std::string name = std::string("PhysicalSize") + axis;
  return micrometres(parse_number<double>(trim(pixels.attribute(name.c_str()).value())),
                     pixels.attribute((name + "Unit").c_str()).as_string("um"));
}

/// Numbers the planes of an image in their DimensionOrder.
class PlaneOrder {
 public:
  PlaneOrder(Node pixels, const StackFacts& facts) {
    // SizeC counts the samples within a page too.
    sizes_ = {size_along(pixels, 'T'), size_along(pixels, 'Z'),
              std::max<std::int64_t>(size_along(pixels, 'C') / facts.samples, 1)};
    check_plane_count(static_cast<double>(sizes_[0]) * sizes_[1] * sizes_[2], facts);
    const std::string_view order = pixels.attribute("DimensionOrder").as_string("XYCZT");
    if (!std::ranges::is_permutation(order, std::string_view("XYCZT"))) {
      throw InputError("{} has an OME DimensionOrder that is not valid", facts.name);
    }
    for (const char name : order) {
      const std::size_t axis = axis_names.find(name);
      if (axis == std::string_view::npos) continue;
      strides_[axis] = planes_;
      planes_ *= sizes_[axis];
    }
  }

  std::int64_t planes() const { return planes_; }

  std::int64_t first_plane(Node run) const {
    std::int64_t plane = 0;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
      const std::int64_t index = integer(run, std::string("First") + axis_names[axis], 0);
      if (index >= sizes_[axis]) return planes_;
      plane += index * strides_[axis];
    }
    return plane;
  }

  Position position(std::int64_t plane) const {
    Position position{};
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
      position[axis] = plane / strides_[axis] % sizes_[axis];
    }
    return position;
  }

 private:
  Position sizes_{};
  Position strides_{};
  std::int64_t planes_ = 1;
};

bool is_in_this_file(Node run, std::string_view own_id, const StackFacts& facts) {
  const std::vector<Node> ids = children(run, "UUID");
  if (ids.empty()) return true;
  if (!own_id.empty()) return trim(ids.front().child_value()) == own_id;
  return facts.name.ends_with(ids.front().attribute("FileName").value());
}

std::map<Position, std::int64_t> find_pages(Node pixels, const PlaneOrder& order,
                                            const StackFacts& facts) {
  const std::string_view own_id = pixels.parent().parent().attribute("UUID").value();
  std::vector<Node> runs = children(pixels, "TiffData");
  std::erase_if(runs, [&](Node run) { return !is_in_this_file(run, own_id, facts); });
  if (runs.empty()) runs.emplace_back();  // Its defaults take every page in turn.

  std::map<Position, std::int64_t> pages;
  std::int64_t unclaimed = facts.pages;
  for (const Node run : runs) {
    const std::int64_t page = integer(run, "IFD", 0);
    const std::int64_t plane = order.first_plane(run);
    const std::int64_t usual = run.attribute("IFD").empty() ? facts.pages : 1;
    const std::int64_t count =
        std::min({integer(run, "PlaneCount", integer(run, "NumPlanes", usual)), facts.pages - page,
                  order.planes() - plane, unclaimed});
    for (std::int64_t i = 0; i < count; ++i, --unclaimed)
      pages[order.position(plane + i)] = page + i;
  }
  return pages;
}

StackDescription describe_image(Node pixels, const StackFacts& facts) {
  const PlaneOrder order(pixels, facts);
  const std::map<Position, std::int64_t> pages = find_pages(pixels, order, facts);
  std::array<std::set<std::int64_t>, 3> seen;
  for (const auto& [position, page] : pages) {
    for (std::size_t axis = 0; axis < seen.size(); ++axis) seen[axis].insert(position[axis]);
  }
  const StackAxes axes{std::ssize(seen[0]), std::ssize(seen[1]), std::ssize(seen[2])};
  if (pages.empty() || axes.frames * axes.slices * axes.channels != std::ssize(pages)) {
    throw InputError("{} lacks pages: it has {} of the {} planes that its OME description lists",
                     facts.name, pages.size(), order.planes());
  }
  StackDescription stack = describe_stack(axes, facts);
  for (const auto& [position, page] : pages) stack.pages.push_back(page);
  // A file with one slice of the image is an ordinary member of a folder.
  if (stack.planes > stack.channels && stack.planes < order.planes()) {
    stack.notes.push_back(std::format("it has only {} of the {} planes of its OME image",
                                      stack.planes, order.planes()));
  }
  stack.voxel_size = {.z = axes.frames == 1 ? physical_size(pixels, 'Z') : std::nullopt,
                      .y = physical_size(pixels, 'Y'),
                      .x = physical_size(pixels, 'X')};
  return stack;
}

}  // namespace

StackDescription read_ome(std::string_view xml, const StackFacts& facts) {
  pugi::xml_document document;
  std::vector<Node> images;
  if (document.load_buffer(xml.data(), xml.size())) {
    for (const Node image : children(document.document_element(), "Image")) {
      std::ranges::copy(children(image, "Pixels"), std::back_inserter(images));
    }
  }
  if (images.empty()) {
    return {.notes = {"its OME description gives no image, so its pages are taken as slices"}};
  }
  // Each file of a set lists the images of them all.
  const std::string_view own_id = document.document_element().attribute("UUID").value();
  const auto is_elsewhere = [&](Node pixels) {
    const std::vector<Node> runs = children(pixels, "TiffData");
    return !runs.empty() && std::ranges::none_of(runs, [&](Node run) {
      return is_in_this_file(run, own_id, facts);
    });
  };
  if (!std::ranges::all_of(images, is_elsewhere)) std::erase_if(images, is_elsewhere);

  StackDescription stack = describe_image(std::ranges::max(images, {}, value_count), facts);
  if (images.size() > 1) {
    stack.notes.push_back(
        std::format("it holds {} OME images, and only the largest is read", images.size()));
  }
  return stack;
}

}  // namespace lithify
