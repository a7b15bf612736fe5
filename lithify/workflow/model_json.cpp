#include "lithify/workflow/model_json.h"

#include "lithify/workflow/model_info.h"

namespace lithify {

Json json_of(const Model& model) {
  const ImageStatistics& images = model.images;
  const rockflow::Architecture& architecture = model.settings.architecture;
  Json names = Json::array();
  for (const ChannelStatistics& channel : images.channels) names.push_back(channel.name);
  Json processes = Json::array();
  for (const auto& [length, deviation] : model.calibration.processes) {
    processes.push_back({{"length_voxels", length}, {"deviation", deviation}});
  }
  return {
      {"engine", "rockflow"},
      {"preset", to_string(model.settings.preset)},
      {"levels", architecture.levels},
      {"depth", architecture.depth},
      {"hidden", architecture.hidden},
      {"patch", model.settings.patch},
      {"parameters", model.parameter_count()},
      {"channels", architecture.channels},
      {"channel_names", names},
      {"dtype", to_string(images.type)},
      {"voxel_size_um", json_of(images.voxel_size)},
      {"downsample", images.downsample},
      {"training_slices", images.slices},
      {"pore_rule", images.pores ? Json(images.pores->rule) : Json()},
      {"porosity", images.pores ? Json(images.pores->porosity) : Json()},
      {"chord_length_voxels", images.pores ? Json(images.pores->chord_length) : Json()},
      {"correlation_length_voxels", images.correlation_length},
      {"seed", model.training.seed},
      {"steps", model.training.steps},
      {"bits_per_dimension", model.training.bits_per_dimension},
      {"held_out", model.training.is_held_out},
      {"processes", processes},
  };
}

Json json_of(const Hardware& hardware) {
  return {{"device", to_string(hardware.device)}, {"precision", to_string(hardware.precision)}};
}

std::string to_json(const Model& model) { return json_text(json_of(model)); }

}  // namespace lithify
