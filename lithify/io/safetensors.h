#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lithify/io/output_file.h"

namespace lithify {

struct FloatTensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;

  bool operator==(const FloatTensor&) const = default;
};

using Tensors = std::map<std::string, FloatTensor>;

/// The contents of a safetensors file whose tensors are all float32.
struct Safetensors {
  Tensors tensors;
  std::map<std::string, std::string> metadata;
};

/// Whether `path` is a file that starts like one.
bool is_safetensors_file(const std::filesystem::path& path);

/// Throws InputError if the file is missing, of another kind or damaged.
Safetensors read_safetensors(const std::filesystem::path& path);

void write_safetensors(const std::filesystem::path& path, const Safetensors& contents,
                       Overwrite overwrite);

}  // namespace lithify
