#include "lithify/workflow/info.h"

#include "lithify/core/error.h"
#include "lithify/image/values.h"
#include "lithify/workflow/json.h"

namespace lithify {

ImageInfo image_info(const std::filesystem::path& path, const SampleOptions& options,
                     const PoreRule& rule) {
  const ImageFile file = read_image(path);
  const Sample sample = prepare_sample(file, options);
  ImageInfo info{.format = file.format,
                 .stored = file.image.layout(),
                 .image_rows = file.image.shape().y - file.data_bar_rows,
                 .sample = sample.image.layout(),
                 .kind = sample.kind,
                 .value_range = value_range(sample.image),
                 .notes = sample.notes};
  info.stored.voxel_size = sample.image.voxel_size();
  try {
    info.pore_rule = segment(sample.image, rule).rule;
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
