#include "lithify/workflow/sample.h"

#include "lithify/core/error.h"
#include "lithify/image/crop.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

using Notes = std::vector<std::string>;

Image crop_to_rock(const ImageFile& file, Region region, Notes& notes) {
  if (file.data_bar_rows > 0 && !region.y) {
    region.y = Range{0, file.image.shape().y - file.data_bar_rows};
    notes.push_back(
        std::format("the data bar in the last {} rows is left out", file.data_bar_rows));
  }
  return crop(file.image, region);
}

Image resolve_palette(const Image& indices, const Palette& palette, Notes& notes) {
  if (is_display_ramp(palette)) return indices;
  Image colours = look_up_colours(indices, palette);
  if (channels_are_equal(colours)) {
    notes.emplace_back("its palette is gray, so the values are those grays and not the indices");
    return channel(colours, 0);
  }
  if (count_values(indices, most_labels).empty()) return colours;
  notes.emplace_back("the indices of its colour palette are taken as labels");
  return indices;
}

Image measured_values(Image image, const ImageFile& file, Notes& notes) {
  if (file.is_bitmap) image = image.viewed_as(DataType::uint8);
  if (!file.palette.empty()) return resolve_palette(image, file.palette, notes);
  if (file.has_alpha) {
    const std::int64_t alpha = image.channels() - 1;
    if (count_values(channel(image, alpha), 1).empty()) {
      notes.emplace_back("its transparency is ignored: every pixel counts as rock");
    }
    image = channels(image, {0, alpha});
  }
  if (image.channels() > 1 && channels_are_equal(image)) {
    notes.emplace_back("its channels are equal, so it is taken as gray");
    return channel(image, 0);
  }
  return image;
}

StackKind choose_kind(const Image& image, std::optional<StackKind> given, Notes& notes) {
  const std::int64_t slices = image.shape().z;
  if (given == StackKind::volume && slices == 1) {
    throw InputError("--volume needs at least 2 slices, but the image has 1");
  }
  if (given) return *given;
  const StackKind kind = detect_stack_kind(image);
  if (kind == StackKind::sections && slices > 1) {
    notes.push_back(std::format(
        "its {} slices are unlike their neighbours, so they are taken as separate sections. "
        "--volume overrides this",
        slices));
  }
  return kind;
}

}  // namespace

Sample prepare_sample(const ImageFile& file, const SampleOptions& options) {
  Notes notes = file.notes;
  Image image = measured_values(crop_to_rock(file, options.region, notes), file, notes);
  if (options.channel) image = channel(image, *options.channel);
  if (options.voxel_size) image.set_voxel_size(*options.voxel_size);
  const StackKind kind = choose_kind(image, options.kind, notes);
  if (kind == StackKind::volume && !file.missing_slice.empty()) {
    notes.push_back(
        std::format("slice {} is missing, so the volume has a jump along z", file.missing_slice));
  }
  return {.image = image, .kind = kind, .notes = notes};
}

Sample load_sample(const std::filesystem::path& path, const SampleOptions& options,
                   const Monitor& monitor) {
  Sample sample = prepare_sample(read_image(path), options);
  for (const std::string& note : sample.notes)
    monitor.note(std::format("{}: {}", path.string(), note));
  monitor.stop_if_asked();
  return sample;
}

}  // namespace lithify
