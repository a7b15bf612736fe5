#pragma once

#include "lithify/workflow/compare.h"
#include "lithify/workflow/generate.h"
#include "lithify/workflow/train.h"

namespace lithify {

struct ReconstructOptions {
  TrainOptions training{};  ///< Its seed, hardware and overwrite rule serve the whole job.
  Shape shape{200, 200, 200};
  std::int64_t count = 8;
  std::optional<TransportOptions> transport = TransportOptions();
};

struct ReconstructResult {
  TrainResult training;
  GenerateResult volumes;
  CompareResult comparison;
  double seconds = 0;
};

/// Trains a model, generates a set of volumes and compares them with the images. The folder, made
/// if need be, gets model.lithify, its samples, the volumes, volume.png, report.html and
/// report.json. If a later step fails, the files of the earlier ones are kept.
ReconstructResult reconstruct(const TrainingInputs& inputs, const std::filesystem::path& folder,
                              const ReconstructOptions& options = {}, const Monitor& monitor = {});

std::string to_json(const ReconstructResult& result);

}  // namespace lithify
