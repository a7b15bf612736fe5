#include "lithify/workflow/info.h"

#include "lithify/core/error.h"
#include "lithify/image/values.h"
#include "lithify/workflow/json.h"

namespace lithify {

ImageInfo image_info(const std::filesystem::path& path, const SampleOptions& options,
                     const PoreRule& rule, const Monitor& monitor) {
  const OpenImage file = open_image(path, options.file);
  const OpenSample sample = prepare_sample(file, options, monitor);
  ImageInfo info{.format = file.format,
                 .stored = file.source.layout(),
                 .image_rows = file.source.shape().y - file.data_bar_rows,
                 .sample = sample.source.layout(),
                 .kind = sample.kind,
                 .value_range = value_range(sample.source, monitor),
                 .notes = sample.notes};
  info.stored.voxel_size = info.sample.voxel_size;
  if (file.is_marked_as_mask) info.stored.type = info.sample.type;
  try {
    info.pore_rule = choose_pore_values(sample.source, rule, monitor).rule;
  } catch (const InputError& reason) {
    info.notes.emplace_back(reason.what());
  }
  return info;
}

std::string to_json(const ImageInfo& info) {
  return json_text({
      {"format", info.format},
      {"shape", json_of(info.stored.shape)},
      {"channels", info.stored.channels},
      {"dtype", to_string(info.stored.type)},
      {"voxel_size_um", json_of(info.stored.voxel_size)},
      {"image_rows", info.image_rows},
      {"sample_shape", json_of(info.sample.shape)},
      {"sample_channels", info.sample.channels},
      {"kind", to_string(info.kind)},
      {"value_range", info.value_range},
      {"pore_rule", or_null(info.pore_rule)},
      {"notes", info.notes},
  });
}

}  // namespace lithify
