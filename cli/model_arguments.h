#pragma once

// What the commands that use a model have in common.

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/summary.h"
#include "lithify/synthesis/device.h"
#include "lithify/synthesis/model.h"
#include "lithify/workflow/train.h"

namespace lithify::cli {

/// An option whose words are the names of `values`.
template <class Value, class T>
Argument named_choice(const std::string& names, T& target, std::initializer_list<Value> values,
                      const std::string& help) {
  std::vector<std::pair<std::string, Value>> words;
  for (const Value value : values) words.emplace_back(to_string(value), value);
  return choice<Value>(names, target, words, help);
}

Argument device_argument(Device& device);
Argument precision_argument(Precision& precision);

/// IMAGE..., --modality, the views, and how they are read.
std::vector<Argument> training_input_arguments(TrainingInputs& inputs);

/// The engine, the length of training, --downsample, --seed, --device and --force.
std::vector<Argument> training_arguments(TrainOptions& options);

/// Such as "cpu, float32".
std::string describe(const Hardware& hardware);

void add_model(Summary& summary, const Model& model);

}  // namespace lithify::cli
