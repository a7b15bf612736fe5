#pragma once

#include <vector>

#include "lithify/io/output_file.h"

namespace lithify {

/// Throws InputError unless the folder is there or can be made, and these files can be written in
/// it without replacing an input. Call it before long work.
void check_output_folder(const std::filesystem::path& folder,
                         const std::vector<std::filesystem::path>& names,
                         std::span<const std::filesystem::path> inputs, Overwrite overwrite);

}  // namespace lithify
