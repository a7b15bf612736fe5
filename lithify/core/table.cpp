#include "lithify/core/table.h"

#include <algorithm>
#include <iterator>

#include "lithify/core/error.h"

namespace lithify {

std::int64_t Table::rows() const {
  if (columns.empty()) return 0;
  return std::visit([](const auto& cells) { return std::ssize(cells); }, columns.front().cells);
}

const Column* Table::find(std::string_view name) const {
  const auto column = std::ranges::find(columns, name, &Column::name);
  return column == columns.end() ? nullptr : &*column;
}

const Numbers& Table::numbers(std::string_view name) const {
  const Column* column = find(name);
  if (!column) throw InputError("the table has no column '{}'", name);
  if (!column->is_numeric()) throw InputError("column '{}' holds text, not numbers", name);
  return column->numbers();
}

void Table::append(Table other) {
  if (columns.empty()) {
    columns = std::move(other.columns);
    return;
  }
  if (!std::ranges::equal(columns, other.columns, {}, &Column::name, &Column::name)) {
    throw std::logic_error("tables with different columns were joined");
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::visit(
        [&]<class Cells>(Cells& cells) {
          std::ranges::move(std::get<Cells>(other.columns[i].cells), std::back_inserter(cells));
        },
        columns[i].cells);
  }
}

}  // namespace lithify
