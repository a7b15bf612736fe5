#pragma once

#include <cstdint>
#include <vector>

#include "cli/command.h"
#include "lithify/image/segmentation.h"
#include "lithify/io/output_file.h"
#include "lithify/io/table_reader.h"
#include "lithify/workflow/sample.h"

namespace lithify::cli {

Argument force_argument(Overwrite& overwrite);
Argument seed_argument(std::uint64_t& seed);

/// So that a script can give every command the same --seed and --device.
Argument unused_seed_argument();
Argument unused_device_argument();

/// --pore and --threshold.
std::vector<Argument> pore_arguments(PoreRule& rule);

/// --voxel-size, --region, --mask, --channel, --volume and --sections.
std::vector<Argument> sample_arguments(SampleOptions& options);

/// --decimal and --encoding.
std::vector<Argument> table_arguments(TableOptions& options);

}  // namespace lithify::cli
