// The layout is judged from the first few hundred records. With the right separator they hold the
// most numbers. The columns that are mostly numbers then show the header: the row that has the most
// words over them.

#include "lithify/io/table_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/core/words.h"
#include "lithify/io/csv_records.h"
#include "lithify/io/image_file.h"
#include "lithify/io/output_file.h"
#include "lithify/io/summary_rows.h"
#include "lithify/io/text_file.h"

namespace lithify {
namespace {

constexpr std::size_t records_judged = 300;
constexpr std::size_t most_columns = 2000;

using Records = std::span<const Record>;

bool is_word(std::string_view cell) { return !is_number(cell) && !is_missing(cell); }

std::size_t width_of(Records records) {
  std::size_t width = 0;
  for (const Record& record : records) width = std::max(width, record.cells.size());
  return width;
}

bool is_mostly_numbers(Records records, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t words = 0;
  for (const Record& record : records) {
    numbers += is_number(record[column]) ? 1 : 0;
    words += is_word(record[column]) ? 1 : 0;
    if (numbers + words == records_judged) break;
  }
  return numbers > 0 && numbers >= words;
}

/// Whether a record is the header 0, 1, 2... that pandas gives to unnamed columns.
bool counts_columns(const Record& record) {
  const std::size_t first = record[0].empty() ? 1 : 0;
  for (std::size_t i = first; i < record.cells.size(); ++i) {
    if (record[i] != std::to_string(i - first)) return false;
  }
  return record.cells.size() > first + 1;
}

std::optional<std::size_t> find_header(Records records) {
  records = records.first(std::min(records.size(), records_judged));
  if (counts_columns(records.front())) return 0;
  std::vector<std::size_t> numeric;
  for (std::size_t column = 0; column < std::min(width_of(records), most_columns); ++column) {
    if (is_mostly_numbers(records.subspan(records.size() / 2), column)) numeric.push_back(column);
  }
  const auto count = [&](const Record& record, auto test) {
    return std::ranges::count_if(numeric, [&](std::size_t column) { return test(record[column]); });
  };
  std::optional<std::size_t> header;
  std::int64_t most_words = std::max<std::int64_t>(1, std::ssize(numeric) / 2);
  for (std::size_t i = 0, full_rows = 0; i + 1 < records.size() && full_rows < 3; ++i) {
    const std::int64_t words = count(records[i], is_word);
    // Of two such rows the first is a title, unless the second repeats it or holds its units.
    const bool is_new =
        !header || (records[i].cells != records[*header].cells && count(records[i], is_unit) == 0);
    if (words >= most_words && is_new) {
      header = i;
      most_words = words;
    }
    if (count(records[i], is_number) == std::ssize(numeric)) ++full_rows;
  }
  return header;
}

char find_separator(std::string_view text) {
  char best = ',';
  std::int64_t most_numbers = 0;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    const CsvRecords start(text, separator, records_judged);
    if (start.records.empty()) continue;
    // A separator that cuts rows wider than their header is cutting numbers, such as 1,5.
    const auto header = find_header(start.records);
    const Record& top = start.records[header.value_or(0)];
    const std::size_t width = top.cells.size() + top.empty_cells_after;
    std::int64_t numbers = 0;
    for (const Record& record : start.records) {
      if (record.cells.size() <= width + 1 && (width > 1 || record.cells.size() == 1)) {
        numbers += std::ranges::count_if(record.cells, is_number);
      }
    }
    if (numbers > most_numbers) std::tie(best, most_numbers) = std::pair(separator, numbers);
    if (separator == '|' && most_numbers > 0) break;  // Spaces also group thousands.
  }
  return best;
}

Texts column_names(const Record& header, std::size_t width) {
  Texts names;
  std::set<std::string> taken;
  for (std::size_t i = 0; i < width; ++i) {
    std::string_view given = header[i];
    if (i == 0 && given.starts_with("# ")) given.remove_prefix(2);
    std::string stem(given);
    if (header.cells.empty()) stem = std::format("column {}", i + 1);
    if (stem.empty() && i > 0) stem = std::format("unnamed {}", i + 1);
    std::string name = stem;
    for (int copy = 2; !taken.insert(name).second; ++copy)
      name = std::format("{} ({})", stem, copy);
    names.push_back(name);
  }
  return names;
}

/// Removes the rows that are not measurements, and returns their lines.
std::set<std::int64_t> remove_other_rows(std::vector<Record>& rows, const Record& header) {
  std::set<std::int64_t> lines;
  const auto remove_noted = [&] {
    std::erase_if(rows, [&](const Record& row) { return lines.contains(row.line); });
  };
  const auto is_remark = [&](const Record& row) {
    return std::ranges::none_of(row.cells, is_number) &&
           (std::ranges::any_of(row.cells, is_word) || std::ranges::any_of(row.cells, is_unit));
  };
  // Words among the rows may be a pore's label beside missing cells, so only the ends are trimmed.
  const auto trim_remarks = [&] {
    for (const Record& row : rows | std::views::take_while(is_remark)) lines.insert(row.line);
    for (; !rows.empty() && is_remark(rows.back()); rows.pop_back()) lines.insert(rows.back().line);
    remove_noted();
  };
  for (const Record& row : rows) {
    if (row.cells == header.cells || row[0].starts_with("# ")) lines.insert(row.line);
  }
  remove_noted();
  trim_remarks();
  const std::vector<bool> summaries = labelled_summaries(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (summaries[i]) lines.insert(rows[i].line);
  }
  remove_noted();
  trim_remarks();
  return lines;
}

/// Removes closing statistics that have no known label, and notes their lines with `left_out`.
void remove_statistics(TableFile& file, std::set<std::int64_t> left_out) {
  const std::int64_t kept = rows_before_statistics(file.table);
  left_out.insert(file.lines.begin() + kept, file.lines.end());
  file.lines.resize(kept);
  for (Column& column : file.table.columns) {
    std::visit([kept](auto& cells) { cells.resize(kept); }, column.cells);
  }
  if (left_out.empty()) return;
  Texts lines;
  for (const std::int64_t line : left_out) lines.push_back(std::to_string(line));
  file.notes.push_back("lines of remarks or statistics are left out: " + comma_list(lines, 8));
}

/// The first rows of a column that can be read with only one decimal mark, or differently with
/// each.
struct MarkEvidence {
  const Record* point = nullptr;
  const Record* comma = nullptr;
  const Record* ambiguous = nullptr;
};

MarkEvidence find_evidence(Records rows, std::size_t column) {
  MarkEvidence evidence;
  for (const Record& row : rows) {
    if (evidence.point != nullptr && row[column].find(',') == std::string_view::npos) continue;
    const auto with_point = cell_number(row[column], DecimalMark::point);
    const auto with_comma = cell_number(row[column], DecimalMark::comma);
    if (with_point == with_comma) continue;
    const Record*& only = with_point ? evidence.point : evidence.comma;
    const Record*& first = with_point && with_comma ? evidence.ambiguous : only;
    if (!first) first = &row;
  }
  return evidence;
}

DecimalMark choose_mark(const std::vector<MarkEvidence>& all, std::size_t column, char separator,
                        std::string_view source) {
  const auto& [point, comma, ambiguous] = all[column];
  if (point && comma) {
    throw InputError("{} has '{}' on line {} but '{}' on line {}. Use one decimal mark in a column",
                     source, (*point)[column], point->line, (*comma)[column], comma->line);
  }
  if (point || comma || !ambiguous) return comma ? DecimalMark::comma : DecimalMark::point;
  const bool any_point = std::ranges::any_of(all, &MarkEvidence::point);
  const bool any_comma = std::ranges::any_of(all, &MarkEvidence::comma);
  if (any_point != any_comma) return any_comma ? DecimalMark::comma : DecimalMark::point;
  const std::string_view cell = (*ambiguous)[column];
  if (!any_comma && separator != ';' && (separator == ',' || cell.find(',') == std::string::npos)) {
    return DecimalMark::point;
  }
  throw InputError(
      "'{}' on line {} of {} may have decimals or thousands. Give --decimal point or --decimal "
      "comma",
      cell, ambiguous->line, source);
}

Column read_column(Records rows, std::size_t column, const std::string& name,
                   std::optional<DecimalMark> mark, std::string& note) {
  if (!mark) {
    Texts texts;
    for (const Record& row : rows) texts.emplace_back(row[column]);
    return {name, std::move(texts)};
  }
  Numbers numbers;
  numbers.reserve(rows.size());
  for (const Record& row : rows) {
    const auto number = cell_number(row[column], *mark);
    numbers.push_back(number.value_or(NAN));
    if (number || !note.empty() || is_missing(row[column])) continue;
    note =
        std::format("text among the numbers of '{}' is taken as missing, such as '{}' on line {}",
                    name, row[column], row.line);
  }
  return {name, std::move(numbers)};
}

}  // namespace

TableFile parse_table(std::string_view text, std::string_view source,
                      std::optional<DecimalMark> mark) {
  const char separator = find_separator(text);
  CsvRecords parsed(text, separator);
  std::vector<Record>& rows = parsed.records;
  if (parsed.unclosed_quote_line) {
    throw InputError("the quote on line {} of {} is never closed", *parsed.unclosed_quote_line,
                     source);
  }
  if (rows.empty()) throw InputError("{} is empty", source);

  TableFile file;
  Record header;
  if (const auto index = find_header(rows)) {
    header = rows[*index];
    rows.erase(rows.begin(), rows.begin() + *index + 1);
    if (*index > 0)
      file.notes.push_back(std::format("line {} is taken as the header", header.line));
  } else {
    file.notes.emplace_back("it has no header, so its columns are numbered");
  }
  const std::set<std::int64_t> left_out = remove_other_rows(rows, header);
  if (rows.empty()) throw InputError("{} has no rows of numbers", source);
  // R leaves the heading over its row names out altogether.
  const std::size_t named = header.cells.size();
  if (named > 0 && !header[0].empty() && header.empty_cells_after == 0 && rows.front()[0] == "1" &&
      std::ranges::all_of(rows, [&](const Record& row) { return row.cells.size() == named + 1; })) {
    header.cells.insert(header.cells.begin(), "");
  }
  const std::size_t room =
      named > 0 ? header.cells.size() + header.empty_cells_after : most_columns + 1;
  const std::size_t width = std::clamp(width_of(rows), header.cells.size(), room);
  if (width > most_columns) {
    throw InputError("{} has more than the limit of {} columns", source, most_columns);
  }
  for (const Record& row : rows) {
    if (row.cells.size() > width) {
      throw InputError(
          "line {} of {} has {} cells under a header of {}. Is a '{}' in a cell unquoted?",
          row.line, source, row.cells.size(), width, separator);
    }
    file.lines.push_back(row.line);
  }

  const Texts names = column_names(header, width);
  std::vector<char> numeric(width);
  std::vector<MarkEvidence> evidence(width);
  parallel_for(std::ssize(names), [&](std::size_t i) {
    numeric[i] = static_cast<char>(is_mostly_numbers(rows, i));
    if (numeric[i] != 0 && !mark) evidence[i] = find_evidence(rows, i);
  });
  std::vector<std::optional<DecimalMark>> marks(width);
  for (std::size_t i = 0; i < width; ++i) {
    if (numeric[i] != 0) marks[i] = mark ? *mark : choose_mark(evidence, i, separator, source);
  }
  file.table.columns.resize(width);
  Texts notes(width);
  parallel_for(std::ssize(names), [&](std::size_t i) {
    file.table.columns[i] = read_column(rows, i, names[i], marks[i], notes[i]);
  });
  remove_statistics(file, left_out);
  std::ranges::remove_copy(notes, std::back_inserter(file.notes), std::string());
  return file;
}

bool is_table_file(const std::filesystem::path& path) {
  // ImageJ used to call its tab-separated text .xls. A real workbook gets a message from the
  // reader.
  return is_one_of(lower_case_extension(path), ".csv .tsv .tab .txt .xls .xlsx") &&
         !is_image_file(path);
}

TableFile read_table(const std::filesystem::path& path, const TableOptions& options) {
  const auto [text, is_assumed] = read_text_file(path, options.encoding);
  TableFile file = parse_table(text, path.string(), options.decimal);
  if (is_assumed) {
    file.notes.emplace_back(
        "it is not Unicode, so it is read as Windows-1252. --encoding overrides this");
  }
  return file;
}

}  // namespace lithify
