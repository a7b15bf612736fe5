#include "lithify/io/table_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "lithify/core/parallel.h"

namespace lithify {
namespace {

void append_cell(std::string& line, std::string_view text) {
  const bool needs_quotes = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  const std::string_view start = text.substr(std::min(text.find_first_not_of(' '), text.size()), 1);
  if (needs_quotes) line += '"';
  if (start.find_first_of("=+-@\t\r\n") == 0) line += '\'';
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  if (needs_quotes) line += '"';
}

void append_cell(std::string& line, double number) {
  if (std::isnan(number)) return;
  std::array<char, 32> digits{};
  // The shortest form of a round count, such as 1e+05, would not read back as an integer.
  const bool is_whole = std::abs(number) < 1e15 && number == std::trunc(number);
  const auto written =
      is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(number))
               : std::to_chars(digits.begin(), digits.end(), number);
  line.append(digits.data(), written.ptr);
}

template <class Append>
void append_line(std::string& text, const Table& table, Append append) {
  for (const Column& column : table.columns) {
    append(column);
    text += &column == &table.columns.back() ? '\n' : ',';
  }
}

}  // namespace

void write_csv(OutputFile& file, const Table& table) {
  std::string header;
  append_line(header, table, [&](const Column& column) { append_cell(header, column.name); });
  file.write(header);

  constexpr std::int64_t block_rows = 512;
  constexpr std::int64_t batch_rows = 64 * block_rows;
  for (std::int64_t first = 0; first < table.rows(); first += batch_rows) {
    Texts blocks(batch_rows / block_rows);
    const auto format_block = [&](Range block) {
      std::string text;
      for (std::int64_t row = first + block.begin; row < first + block.end; ++row) {
        append_line(text, table, [&](const Column& column) {
          std::visit([&](const auto& cells) { append_cell(text, cells[row]); }, column.cells);
        });
      }
      blocks[block.begin / block_rows] = std::move(text);
    };
    parallel_blocks(std::min(batch_rows, table.rows() - first), format_block, block_rows);
    for (const std::string& block : blocks) file.write(block);
  }
}

}  // namespace lithify
