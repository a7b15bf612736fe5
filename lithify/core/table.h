#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lithify {

using Numbers = std::vector<double>;  ///< A missing cell is NaN.
using Texts = std::vector<std::string>;

struct Column {
  std::string name;
  std::variant<Numbers, Texts> cells;

  bool is_numeric() const { return std::holds_alternative<Numbers>(cells); }
  const Numbers& numbers() const { return std::get<Numbers>(cells); }
  const Texts& texts() const { return std::get<Texts>(cells); }
  bool operator==(const Column&) const = default;
};

/// Named columns of equal length.
struct Table {
  std::vector<Column> columns{};

  std::int64_t rows() const;

  /// The first column of this name, or null.
  const Column* find(std::string_view name) const;

  /// Throws InputError if there is no such column, or if it holds text.
  const Numbers& numbers(std::string_view name) const;

  /// Adds the rows of a table that has the same columns. A table without columns takes any.
  void append(Table other);

  bool operator==(const Table&) const = default;
};

}  // namespace lithify
