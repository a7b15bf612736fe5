#include "lithify/io/cell_value.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "lithify/core/text.h"
#include "lithify/core/units.h"
#include "lithify/core/words.h"

namespace lithify {
namespace {

bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<double> formatted_number(std::string_view cell, DecimalMark mark) {
  const bool has_point = mark == DecimalMark::point;
  const std::array<std::string_view, 6> group_marks{
      has_point ? "," : ".", " ", "\u00a0", "\u202f", "'", "\u2019"};
  const bool negative = consume(cell, "-") || consume(cell, "\u2212");
  if (!negative) consume(cell, "+");
  const bool is_percentage = cell.ends_with('%');
  if (is_percentage) cell = trim(cell.substr(0, cell.size() - 1));

  std::string plain(take_digits(cell));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  while (may_group && std::ranges::any_of(group_marks, [&](auto m) { return consume(cell, m); })) {
    const std::string_view group = take_digits(cell);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (consume(cell, has_point ? "." : ",")) (plain += '.') += take_digits(cell);
  if (plain.empty() || cell.starts_with('.')) return std::nullopt;
  const auto value = parse_number<double>(plain += cell);
  if (!value) return std::nullopt;
  return (negative ? -*value : *value) / (is_percentage ? 100 : 1);
}

}  // namespace

std::optional<double> cell_number(std::string_view cell, DecimalMark mark) {
  if (mark == DecimalMark::point) {
    const auto value = parse_number<double>(cell);
    if (value) return std::isfinite(*value) ? value : std::nullopt;
  }
  return formatted_number(cell, mark);
}

bool is_number(std::string_view cell) {
  return cell_number(cell, DecimalMark::point) || cell_number(cell, DecimalMark::comma);
}

bool is_missing(std::string_view cell) {
  const bool is_spreadsheet_error =
      cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'));
  return cell.empty() || is_spreadsheet_error ||
         is_one_of(lower_case(cell),
                   "nan -nan na n/a n.a. #n/a #nv <na> nd n.d. null none missing inf -inf infinity "
                   "-infinity - -- \u2013 \u2014 . ?");
}

bool is_unit(std::string_view cell) {
  if (cell.starts_with('(') || cell.starts_with('[')) return true;
  for (const std::string_view power : {"\u00b2", "2", "^"}) {
    if (cell.ends_with(power)) cell.remove_suffix(power.size());
  }
  return micrometres_per(cell) || is_one_of(cell, "- px pixel pixels % deg degrees \u00b0");
}

bool is_summary_label(std::string_view cell) {
  if (cell.empty() || (cell.back() >= '0' && cell.back() <= '9')) return false;
  std::string label = lower_case(cell);
  // Excel's subtotals are labelled "Well A Total".
  if (label.ends_with(" total")) return true;
  std::erase_if(label, [](char c) { return c == ' ' || c == '.' || c == ':'; });
  return is_one_of(label,
                   "mean average avg median sd std stdev stddev standarddeviation variance min "
                   "minimum max maximum sum total totals subtotal count");
}

}  // namespace lithify
