#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/synthesis/training_set.h"
#include "lithify/workflow/sample.h"

namespace lithify {

/// One of several aligned images of the same place.
struct Modality {
  std::string name;
  std::filesystem::path path;
};

/// Reads "NAME=PATH". Throws InputError for anything else.
Modality parse_modality(std::string_view text);

/// The files that a model learns from or is scored on: either images or modalities.
struct TrainingInputs {
  std::vector<std::filesystem::path> images{};  ///< Each a 2D image, a stack or a folder.
  std::vector<Modality> modalities{};           ///< These become the channels of one image.
  SampleOptions sample{};
  PoreRule pore_rule{};
};

/// Throws InputError if a file cannot be read, or if modalities are not aligned.
TrainingImages load_training_images(const TrainingInputs& inputs, const Monitor& monitor = {});

}  // namespace lithify
