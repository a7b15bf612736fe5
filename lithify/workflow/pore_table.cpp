#include "lithify/workflow/pore_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lithify/cluster/column_roles.h"
#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/pores/attributes.h"
#include "lithify/workflow/pore_sections.h"

namespace lithify {
namespace {

bool is_missing(double value) { return std::isnan(value); }

/// Whether it holds each number from 0 or 1 on exactly once, in any order, and is no size.
bool numbers_rows(const Column& column) {
  constexpr std::size_t fewest_rows = 5;
  Numbers cells = column.numbers();
  const auto is_row = [&](double cell) { return cell >= 0 && cell <= cells.size(); };
  if (cells.size() < fewest_rows || measures_size(column.name) ||
      !std::ranges::all_of(cells, is_row))
    return false;
  std::ranges::sort(cells);
  const auto skips = [](double cell, double next) { return next != cell + 1; };
  return cells[0] == std::round(cells[0]) &&
         std::ranges::adjacent_find(cells, skips) == cells.end();
}

/// The column to filter by size, or null, and the limit in force.
std::pair<const Column*, std::optional<double>> size_filter(const Table& table,
                                                            std::optional<double> min_area,
                                                            const Monitor& monitor) {
  const Column* const pixels = table.find("pixels");
  const Column* const sizes = pixels && pixels->is_numeric() ? pixels : find_area(table);
  if (!sizes) {
    if (min_area) monitor.note("the table has no area column, so --min-area has no effect");
    return {};
  }
  if (min_area) return {sizes, min_area};
  const auto is_count = [](double area) { return is_missing(area) || area == std::round(area); };
  if (std::ranges::all_of(sizes->numbers(), is_count)) return {sizes, default_min_area};
  monitor.note(std::format(
      "'{}' is not in whole pixels, so no pore is left out as too small. --min-area takes its unit",
      sizes->name));
  return {};
}

}  // namespace

Table tabulate_pores(std::span<const PoreSection> sections, const std::string& length_unit,
                     const Monitor& monitor) {
  Table table;
  for (const PoreSection& section : sections) {
    const double pixel_size = length_unit == "um" ? section.pixel_size_um.value_or(NAN) : 1;
    Table part = measure_pores(section.pores, pixel_size, monitor, section.inside);
    Numbers numbers(part.rows());
    std::iota(numbers.begin(), numbers.end(), 1);
    part.columns.insert(part.columns.begin(),
                        {{"pore", numbers},
                         {"section", Texts(numbers.size(), section.name)},
                         {"length_unit", Texts(numbers.size(), length_unit)}});
    table.append(std::move(part));
  }
  return table;
}

Texts choose_attributes(const Table& table, const Monitor& monitor) {
  Texts attributes;
  Texts others;
  for (const Column& column : table.columns) {
    const bool is_usable = column.is_numeric() && !is_record(column.name) &&
                           !numbers_rows(column) &&
                           2 * std::ranges::count_if(column.numbers(), is_missing) <= table.rows();
    if (!column.name.empty()) (is_usable ? attributes : others).push_back(column.name);
  }
  if (attributes.empty()) {
    throw InputError("the table has no column of measurements among: {}", comma_list(others));
  }
  if (!others.empty()) {
    monitor.note(
        std::format("these columns are not taken as attributes: {}. --columns overrides this",
                    comma_list(others)));
  }
  return attributes;
}

const Column* find_area(const Table& table) {
  const auto area = std::ranges::find_if(table.columns, [](const Column& column) {
    return column.is_numeric() && is_area(column.name);
  });
  return area == table.columns.end() ? nullptr : &*area;
}

RowChoice choose_rows(const Table& table, const Texts& attributes, std::optional<double> min_area,
                      const Indices& lines, const Monitor& monitor) {
  if (table.rows() == 0) throw InputError("no pores were found. Check --pore and --threshold");
  std::vector<const std::string*> lacks(table.rows());
  for (const std::string& name : attributes) {
    const Numbers& values = table.numbers(name);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (is_missing(values[row])) lacks[row] = &name;
    }
  }
  const auto [sizes, limit] = size_filter(table, min_area, monitor);
  RowChoice choice{{}, limit};
  Texts incomplete;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if (sizes != nullptr && sizes->numbers()[row] < limit.value_or(0)) continue;
    if (!lacks[row]) {
      choice.rows.push_back(row);
      continue;
    }
    const std::string line = lines.empty() ? "" : std::format("line {}, ", lines[row]);
    incomplete.push_back(std::format("row {} ({}no '{}')", row + 1, line, *lacks[row]));
  }
  if (!incomplete.empty()) {
    const std::string list = comma_list(incomplete, 10);
    if (choice.rows.empty()) throw InputError("every row has a missing cell: {}", list);
    monitor.note("rows with a missing cell get no type: " + list);
  }
  if (choice.rows.empty()) {
    throw InputError("no pore reaches an area of {} ({} found). Lower --min-area",
                     limit.value_or(0), table.rows());
  }
  return choice;
}

}  // namespace lithify
