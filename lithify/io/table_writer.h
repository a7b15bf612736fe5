#pragma once

#include "lithify/core/table.h"
#include "lithify/io/output_file.h"

namespace lithify {

/// Writes UTF-8 CSV with a header. Numbers read back exactly, and missing ones are empty. Text that
/// a spreadsheet would run as a formula gets a leading apostrophe.
void write_csv(OutputFile& file, const Table& table);

}  // namespace lithify
