#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "lithify/io/table_reader.h"

namespace lithify {

/// What was read from a table of pores, and what `pores` would assume about it.
struct TableInfo {
  std::int64_t rows = 0;
  Texts columns{};
  Texts attributes{};
  std::optional<std::string> area_column{};
  Texts notes{};
};

TableInfo table_info(const std::filesystem::path& path, const TableOptions& options = {});

std::string to_json(const TableInfo& info);

}  // namespace lithify
