#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "lithify/io/instruments/settings.h"
#include "lithify/io/instruments/stack_axes.h"

namespace lithify {
namespace {

/// ImageJ opens a picture that has a print resolution as if calibrated in inches or centimetres,
/// and saves it so.
bool is_print_resolution(double resolution, std::string_view unit) {
  return unit == "cm" && std::ranges::any_of(std::array{72, 96, 150, 300, 600}, [&](double dpi) {
           return std::abs(2.54 * resolution / dpi - 1) < 1e-3;
         });
}

std::optional<double> pixel_edge(double resolution, std::string_view unit) {
  return resolution > 0 ? micrometres(1 / resolution, unit) : std::nullopt;
}

}  // namespace

StackDescription read_imagej(std::string_view text, const StackFacts& facts) {
  const Settings settings(text);
  const auto count = [&](std::string_view key) {
    return std::max<std::int64_t>(settings.count(key), 1);
  };
  const std::int64_t images = count("images");
  check_plane_count(static_cast<double>(images), facts);
  StackAxes axes{count("frames"), count("slices"), count("channels"),
                 settings.text("order") == "zct"};
  // Some programs count the colours within a page as channels.
  if (facts.samples > 1 && static_cast<double>(axes.frames) * axes.slices == images) {
    axes.channels = 1;
  }
  StackDescription stack = describe_stack(axes, facts);
  if (stack.planes != images && settings.count("images") > 0) {
    axes = {.slices = images / axes.channels, .channels = axes.channels};
    if (images % axes.channels != 0) axes = {.slices = images};
    stack = describe_stack(axes, facts);
  }
  // ImageJ shows at most 8 channels together, and tifffile takes an unnamed axis for channels.
  if (axes.channels > 8 && stack.planes == axes.channels && settings.text("mode") != "composite") {
    stack.notes.push_back(
        std::format("its {} pages are marked as channels. If they are slices, save them with "
                    "metadata={{'axes': 'ZYX'}}",
                    axes.channels));
  }
  stack.is_boolean = settings.text("boolean") == "true";
  if (!settings.text("cf").empty()) {
    stack.notes.emplace_back(
        "ImageJ shows its values calibrated. Here they, and --threshold, are as stored");
  }

  const std::string_view unit = settings.text("unit");
  if (is_print_resolution(facts.x_resolution, unit)) return stack;
  VoxelSize& size = stack.voxel_size;
  size.x = pixel_edge(facts.x_resolution, unit);
  size.y = pixel_edge(facts.y_resolution, settings.text("yunit", unit));
  const auto spacing = settings.number("spacing");
  if (axes.frames == 1 && (spacing || axes.slices > 1)) {
    size.z = micrometres(spacing.value_or(1), settings.text("zunit", unit));
    if (size.z && !spacing) {
      stack.notes.push_back(std::format(
          "it states no slice spacing, which to ImageJ means {} um. If wrong, give --voxel-size",
          *size.z));
    }
  }
  return stack;
}

}  // namespace lithify
