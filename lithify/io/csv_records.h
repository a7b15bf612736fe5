#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lithify {

struct Record {
  std::int64_t line = 0;                ///< Where it starts, from 1.
  std::vector<std::string_view> cells;  ///< Trimmed, and without the empty ones at the end.
  std::size_t empty_cells_after = 0;

  std::string_view operator[](std::size_t i) const { return i < cells.size() ? cells[i] : ""; }
};

/// The records of delimited text (RFC 4180, with any line ending), leaving out empty ones.
/// A space as the separator stands for any run of spaces.
class CsvRecords {
 public:
  /// `text` must outlive this.
  CsvRecords(std::string_view text, char separator,
             std::size_t most = std::numeric_limits<std::size_t>::max());
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;
  ~CsvRecords() = default;

  std::vector<Record> records;
  std::optional<std::int64_t> unclosed_quote_line;

 private:
  std::string_view next_cell();
  std::string_view quoted_cell();

  std::string_view rest_;
  char separator_;
  std::int64_t line_ = 1;
  std::deque<std::string> unquoted_;
};

}  // namespace lithify
