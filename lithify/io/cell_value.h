#pragma once

#include <optional>
#include <string_view>

namespace lithify {

enum class DecimalMark { point, comma };

/// The finite number in a cell, as a spreadsheet with this decimal mark would show it: perhaps with
/// thousands grouped, a leading plus, a typographic minus or a per cent sign.
std::optional<double> cell_number(std::string_view cell, DecimalMark mark);

/// Whether it is a number with either mark.
bool is_number(std::string_view cell);

/// Whether a cell is empty or stands for a missing value, as NaN, n/a and #DIV/0! do.
bool is_missing(std::string_view cell);

/// Whether a cell holds only a unit, as "µm²" and "[px]" do.
bool is_unit(std::string_view cell);

/// Whether a cell labels a row of statistics, as Mean and SD do.
bool is_summary_label(std::string_view cell);

}  // namespace lithify
