#include "lithify/workflow/generate.h"

#include "lithify/core/check.h"
#include "lithify/core/stopwatch.h"
#include "lithify/io/image_file.h"
#include "lithify/io/volume_writer.h"
#include "lithify/report/pictures.h"
#include "lithify/workflow/model_json.h"
#include "lithify/workflow/volume_maker.h"

namespace lithify {
namespace {

void check_preview(const std::filesystem::path& path, Overwrite overwrite) {
  if (lower_case_extension(path) != ".png") {
    throw InputError("--preview writes a PNG, but {} does not end in .png", path.string());
  }
  check_output(path, overwrite);
}

/// Gray is stretched to all but its darkest and brightest half percent.
Colouring colouring_of(const ImageStatistics& images,
                       const std::optional<rockflow::Sampling>& sampling) {
  if (images.is_two_valued())
    return {{{images.channels[0].levels[0], images.channels[0].levels[1]}}, true};
  if (images.pores && sampling && sampling->segments()) {
    return {{images.pores->is_dark ? std::array{0.0, 255.0} : std::array{255.0, 0.0}}, true};
  }
  Colouring colouring;
  for (const ChannelStatistics& channel : images.channels) {
    auto& [dark, bright] = colouring.ranges.emplace_back();
    double below = 0;
    for (std::size_t i = 0; i < channel.levels.size(); below += channel.shares[i++]) {
      if (below < 0.005) dark = channel.levels[i];
      if (below < 0.995) bright = channel.levels[i];
    }
  }
  return colouring;
}

}  // namespace

std::vector<std::filesystem::path> numbered(const std::filesystem::path& file, std::int64_t count) {
  check_range("--count", count, 1, 1'000'000);
  if (count == 1) return {file};
  std::vector<std::filesystem::path> files;
  for (std::int64_t i = 1; i <= count; ++i) {
    files.push_back(file.parent_path() / std::format("{}-{:0{}}{}", file.stem().string(), i,
                                                     std::to_string(count).size(),
                                                     file.extension().string()));
  }
  return files;
}

GenerateResult generate(const Model& model, const std::filesystem::path& file,
                        const GenerateOptions& options, const Monitor& monitor) {
  const std::vector<std::filesystem::path> files = numbered(file, options.count);
  const VolumeMaker maker = volume_maker(model, options, monitor);
  ImageLayout layout = maker.layout;
  layout.voxel_size = options.voxel_size.value_or(layout.voxel_size);
  for (const auto& path : files)
    check_volume_output(path, layout, options.overwrite, options.count);
  if (const auto& section = options.solid.through) {
    std::vector<std::filesystem::path> inputs = open_image(*section).data_files;
    inputs.push_back(*section);
    for (const auto& path : files) check_volume_is_no_input(path, inputs);
    if (options.preview) check_is_no_input(*options.preview, inputs);
  }
  if (options.preview) check_preview(*options.preview, options.overwrite);

  const Hardware hardware = maker.choose_hardware();
  const Stopwatch clock;
  const VolumeMaker::Make make = maker.start(hardware);
  std::optional<VolumePicture> picture;
  if (options.preview) picture.emplace(layout.shape, colouring_of(model.images, maker.sampling));
  std::int64_t undefined_voxels = 0;
  monitor.report({"Generating", 0});
  for (std::int64_t i = 0; i < options.count; ++i) {
    VolumeWriter writer(files[i], layout, options.overwrite);
    const auto receive = [&](const Image& slices, double progress) {
      writer.write(slices);
      if (picture && i == 0) picture->add(slices);
      monitor.report(
          {"Generating", (static_cast<double>(i) + progress) / static_cast<double>(options.count)});
    };
    undefined_voxels += make(RandomKey(options.seed)[i], receive);
    writer.commit();
  }
  const double seconds = clock.seconds();
  if (picture && options.preview) write_image(*options.preview, picture->draw(), options.overwrite);
  if (undefined_voxels > 0) {
    monitor.note(
        std::format("{} voxels were undefined and became mid-gray. Longer training or a lower "
                    "--temperature avoids this",
                    undefined_voxels));
  }
  return {files, layout, maker.sampling, maker.through_z, hardware, undefined_voxels, seconds};
}

std::string to_json(const GenerateResult& result) {
  Json json = {{"files", Json::array()},
               {"seconds", result.seconds},
               {"shape", json_of(result.layout.shape)},
               {"channels", result.layout.channels},
               {"dtype", to_string(result.layout.type)},
               {"voxel_size_um", json_of(result.layout.voxel_size)},
               {"undefined_voxels", result.undefined_voxels},
               {"through_z", or_null(result.through_z)}};
  if (const auto& sampling = result.sampling) {
    const bool has_anchors = sampling->interpolation == rockflow::Interpolation::anchors;
    json.update({{"interpolation", to_string(sampling->interpolation)},
                 {"anchor_spacing", has_anchors ? Json(sampling->anchor_spacing) : Json()},
                 {"temperature", sampling->temperature},
                 {"median_radius", sampling->median_radius},
                 {"tone", to_string(sampling->tone)}});
  }
  for (const auto& path : result.files) json["files"].push_back(path.string());
  json.update(json_of(result.hardware));
  return json_text(json);
}

}  // namespace lithify
