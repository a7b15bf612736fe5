#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/core/table.h"
#include "lithify/io/cell_value.h"

namespace lithify {

struct TableOptions {
  std::optional<DecimalMark> decimal{};   ///< Otherwise from the numbers.
  std::optional<std::string> encoding{};  ///< See read_text_file.
};

struct TableFile {
  Table table;  ///< Names are unique, and empty only over ImageJ's row numbers in the first column.
  std::vector<std::int64_t> lines;  ///< Where each row is in the file, from 1.
  Texts notes;                      ///< What was assumed or left out.
};

/// Reads delimited text as ImageJ, Excel and pandas save it. The separator, the header and the
/// decimal mark are found from the contents. Titles, empty rows and rows of statistics are
/// left out. A column that is mostly numbers is numeric, and its other cells are missing.
///
/// Throws InputError, naming `source` and the line, where the text could be read in two ways.
TableFile parse_table(std::string_view text, std::string_view source,
                      std::optional<DecimalMark> mark = {});

/// Whether a file is named as a table is, and is not an image all the same.
bool is_table_file(const std::filesystem::path& path);

TableFile read_table(const std::filesystem::path& path, const TableOptions& options = {});

}  // namespace lithify
