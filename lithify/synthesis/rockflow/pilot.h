#pragma once

#include <cstdint>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/model.h"

namespace lithify::rockflow {

/// Decodes trial fields to calibrate on. Their noise is fixed and apart from that of any volume, so
/// a calibration holds for all seeds, and volumes still differ in porosity.
class Pilot {
 public:
  /// The arguments must outlive this. Progress is reported against `expected_voxels` in all.
  Pilot(const Flow& flow, const Model& model, std::int64_t expected_voxels, const Monitor& monitor);

  /// Independent median-filtered volumes `depth` slices deep, with about `voxels` decoded in all.
  std::vector<Image> volumes(const Sampling& sampling, std::int64_t depth, std::int64_t voxels);

  /// Fields from every position along the path, for a tone.
  Image fields(const Sampling& sampling, std::int64_t voxels);

  /// For each channel, the curve that the sampling's tone asks for.
  std::vector<ToneCurve> fit_tone(const Sampling& sampling, std::int64_t voxels);

 private:
  const Flow* flow_;
  const Model* model_;
  const Monitor* monitor_;
  std::int64_t expected_voxels_;
  std::int64_t decoded_voxels_ = 0;
};

}  // namespace lithify::rockflow
