#include "lithify/workflow/sample.h"

#include "lithify/core/error.h"
#include "lithify/image/crop.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

using Notes = std::vector<std::string>;

Region rock_region(const OpenImage& file, Region region, Notes& notes) {
  if (file.data_bar_rows > 0 && !region.y) {
    region.y = Range{0, file.source.shape().y - file.data_bar_rows};
    notes.push_back(
        std::format("the data bar in the last {} rows is left out", file.data_bar_rows));
  }
  return region;
}

ImageSource channels_of(const ImageSource& source, Range range) {
  return source.map([range](const Image& slab) { return channels(slab, range); });
}

bool is_gray(const ImageSource& source, const Monitor& monitor) {
  return source.all_slabs(monitor, "Comparing the channels", channels_are_equal);
}

ImageSource resolve_palette(const ImageSource& indices, const Palette& palette, Notes& notes,
                            const Monitor& monitor) {
  if (is_display_ramp(palette)) return indices;
  const auto look_up = [palette](const Image& slab) { return look_up_colours(slab, palette); };
  ImageSource colours = indices.map(look_up).held_if_small(monitor);
  if (is_gray(colours, monitor)) {
    notes.emplace_back("its palette is gray, so the values are those grays and not the indices");
    return channels_of(colours, {0, 1});
  }
  if (count_values(indices, most_labels, monitor).empty()) return colours;
  notes.emplace_back("the indices of its colour palette are taken as labels");
  return indices;
}

ImageSource measured_values(ImageSource source, const OpenImage& file, Notes& notes,
                            const Monitor& monitor) {
  if (file.is_bitmap)
    source = source.map([](const Image& slab) { return slab.viewed_as(DataType::uint8); });
  if (!file.palette.empty()) return resolve_palette(source, file.palette, notes, monitor);
  if (file.has_alpha) {
    const std::int64_t alpha = source.channels() - 1;
    if (count_values(channels_of(source, {alpha, alpha + 1}), 1, monitor).empty()) {
      notes.emplace_back("its transparency is ignored: every pixel counts as rock");
    }
    source = channels_of(source, {0, alpha}).held_if_small(monitor);
  }
  if (source.channels() > 1 && is_gray(source, monitor)) {
    notes.emplace_back("its channels are equal, so it is taken as gray");
    return channels_of(source, {0, 1});
  }
  return source;
}

StackKind choose_kind(const ImageSource& source, std::optional<StackKind> given, Notes& notes,
                      const Monitor& monitor) {
  const std::int64_t slices = source.shape().z;
  if (given == StackKind::volume && slices == 1) {
    throw InputError("--volume needs at least 2 slices, but the image has 1");
  }
  if (given) return *given;
  const StackKind kind = detect_stack_kind(source, monitor);
  if (kind == StackKind::sections && slices > 1) {
    notes.push_back(std::format(
        "its {} slices are unlike their neighbours, so they are taken as separate sections. "
        "--volume overrides this",
        slices));
  }
  return kind;
}

}  // namespace

OpenSample prepare_sample(const OpenImage& file, const SampleOptions& options,
                          const Monitor& monitor) {
  Notes notes = file.notes;
  ImageSource source = crop(file.source, rock_region(file, options.region, notes))
                           .in_slabs_of(options.slab_bytes)
                           .held_if_small(monitor);
  source = measured_values(stored_values(file, source, monitor), file, notes, monitor);
  if (options.channel) source = channels_of(source, {*options.channel, *options.channel + 1});
  if (options.voxel_size) {
    source = source.map([size = *options.voxel_size](Image slab) {
      slab.set_voxel_size(size);
      return slab;
    });
  }
  source = source.held_if_small(monitor);
  const StackKind kind = choose_kind(source, options.kind, notes, monitor);
  if (kind == StackKind::volume && !file.missing_slice.empty()) {
    notes.push_back(
        std::format("slice {} is missing, so the volume has a jump along z", file.missing_slice));
  }
  return {.source = source, .kind = kind, .notes = notes};
}

OpenSample open_sample(const std::filesystem::path& path, const SampleOptions& options,
                       const Monitor& monitor) {
  OpenSample sample = prepare_sample(open_image(path, options.file), options, monitor);
  for (const std::string& note : sample.notes)
    monitor.note(std::format("{}: {}", path.string(), note));
  monitor.stop_if_asked();
  return sample;
}

Sample load_sample(const std::filesystem::path& path, const SampleOptions& options,
                   const Monitor& monitor) {
  const OpenSample sample = open_sample(path, options, monitor);
  return {.image = sample.source.read_all(monitor), .kind = sample.kind, .notes = sample.notes};
}

}  // namespace lithify
