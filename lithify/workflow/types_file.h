#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "lithify/cluster/type_model.h"
#include "lithify/workflow/pore_sections.h"

namespace lithify {

inline constexpr std::int64_t types_format_version = 1;

/// The contents of types.json, which docs/pores.md describes.
struct TypesFile {
  TypeModel model{};
  PoreExtraction extraction{};  ///< As the user gave it, less the region.
  std::string length_unit{};  ///< Of the attributes: "um", "px", or empty for another tool's table.
};

std::string to_json(const TypesFile& file);

/// Throws InputError for a file that is damaged, inconsistent, or of a newer version.
TypesFile read_types_file(const std::filesystem::path& path);

}  // namespace lithify
