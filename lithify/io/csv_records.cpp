#include "lithify/io/csv_records.h"

#include <algorithm>

#include "lithify/core/text.h"

namespace lithify {

CsvRecords::CsvRecords(std::string_view text, char separator, std::size_t most)
    : rest_(text), separator_(separator) {
  const auto skip = [&](char c) {
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  };
  std::vector<std::string_view> cells;
  for (; !rest_.empty() && records.size() < most; ++line_) {
    const std::int64_t first_line = line_;
    cells.assign(1, next_cell());
    while (skip(separator)) cells.push_back(next_cell());
    skip('\r');
    skip('\n');
    const std::size_t all = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty()) records.push_back({first_line, cells, all - cells.size()});
  }
}

std::string_view CsvRecords::next_cell() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  const char* const start = rest_.data();
  const bool is_quoted = rest_.starts_with('"');
  const std::string_view quoted = is_quoted ? quoted_cell() : "";
  const auto* const end = std::ranges::find_if(
      rest_, [&](char c) { return c == separator_ || c == '\n' || c == '\r'; });
  const bool has_tail = !trim({rest_.begin(), end}).empty();
  rest_ = {end, rest_.end()};
  return trim(is_quoted && !has_tail ? quoted : std::string_view(start, end));
}

std::string_view CsvRecords::quoted_cell() {
  std::string& cell = unquoted_.emplace_back();
  while (rest_.starts_with('"')) {
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) {
      unclosed_quote_line = line_;
      return {};
    }
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (rest_.starts_with('"')) cell += '"';
  }
  line_ += std::ranges::count(cell, '\n');
  return cell;
}

}  // namespace lithify
