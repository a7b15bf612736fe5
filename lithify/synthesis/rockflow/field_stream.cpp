#include "lithify/synthesis/rockflow/field_stream.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/image/crop.h"
#include "lithify/image/noise.h"
#include "lithify/image/values.h"
#include "lithify/synthesis/channel_mixing.h"

namespace lithify::rockflow {
namespace {

Shape slab_shape(const Flow& flow, const Settings& settings, const FieldRequest& request) {
  const std::int64_t stride = settings.architecture.stride();
  const auto padded = [&](auto side) {
    return divide_up(side + 2 * settings.margin, stride) * stride;
  };
  Shape slab{1, padded(request.shape.y), padded(request.shape.x)};
  slab.z = std::min(flow.slab_depth(slab), request.runs * request.shape.z);
  // Each slice is held as latents, inside the flow, and as fields; the path has its state.
  const auto bytes_per_pixel =
      static_cast<double>(settings.architecture.channels * (32 * slab.z + 12));
  check_memory(std::format("generating slices of {} x {}", request.shape.y, request.shape.x),
               bytes_per_pixel * static_cast<double>(slab.slice_size()));
  return slab;
}

std::vector<LatentPath::Level> path_levels(const Architecture& architecture, const Shape& slab,
                                           const std::vector<Process>& processes) {
  std::vector<LatentPath::Level> levels(architecture.levels);
  for (std::int64_t i = 0; i < architecture.levels; ++i) {
    levels[i] = {architecture.latent_count(i, slab), processes[i]};
  }
  return levels;
}

std::int64_t replace_undefined(Image& fields) {
  if (count_undefined(fields) == 0) return 0;
  const std::span<float> values = fields.values<float>();
  const auto is_undefined = [](float value) { return !std::isfinite(value); };
  std::int64_t count = 0;
  for (std::size_t i = 0; i < values.size(); i += fields.channels()) {
    const std::span<float> voxel = values.subspan(i, fields.channels());
    if (std::ranges::any_of(voxel, is_undefined)) ++count;
    std::ranges::replace_if(voxel, is_undefined, 0.0F);
  }
  return count;
}

}  // namespace

FieldStream::FieldStream(const Flow& flow, const Model& model, const FieldRequest& request)
    : flow_(&flow),
      shape_(request.shape),
      slab_(slab_shape(flow, model.settings, request)),
      channels_(model.settings.architecture.channels),
      depth_(request.runs * request.shape.z),
      noise_key_(request.key[1]),
      path_(path_levels(model.settings.architecture, slab_, model.calibration.processes),
            request.sampling, request.shape.z, request.key[0]) {
  if (request.sampling.interpolation != Interpolation::smooth) return;
  mixing_ = model.calibration.mixing;
  for (const ChannelStatistics& channel : model.images.channels) {
    noise_.push_back(channel.noise / channel.deviation);
  }
}

Image FieldStream::next() {
  slab_.z = std::min(slab_.z, depth_ - decoded_);
  latents_.resize(slab_.size() * channels_);
  path_.advance(latents_);
  const auto centre = [](std::int64_t side, std::int64_t padded) {
    return Range{(padded - side) / 2, (padded - side) / 2 + side};
  };
  Image fields = crop(flow_->decode(latents_, slab_),
                      {.y = centre(shape_.y, slab_.y), .x = centre(shape_.x, slab_.x)});
  if (std::ranges::any_of(noise_, [](double deviation) { return deviation > 0; })) {
    parallel_for(slab_.z,
                 [&](auto z) { renew_noise(fields.slice(z), noise_, noise_key_[decoded_ + z]); });
  }
  if (!mixing_.empty()) mix_channels(fields, mixing_);
  undefined_voxels_ += replace_undefined(fields);
  decoded_ += slab_.z;
  return fields;
}

}  // namespace lithify::rockflow
