#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lithify/core/table.h"
#include "lithify/io/csv_records.h"

namespace lithify {

/// Which rows have a label such as Mean or Total that marks statistics, and not a class of pores.
std::vector<bool> labelled_summaries(std::span<const Record> rows);

/// How many rows come before closing statistics that only their values give away: the means,
/// deviations or sums of the rows above, or both their extremes, to their last digits. This holds
/// in any language, and without labels.
std::int64_t rows_before_statistics(const Table& table);

}  // namespace lithify
