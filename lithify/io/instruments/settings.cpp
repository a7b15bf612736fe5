#include "lithify/io/instruments/settings.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include "lithify/core/text.h"
#include "lithify/core/units.h"
#include "lithify/core/words.h"

namespace lithify {
namespace {

std::optional<double> decimal_number(std::string_view text) {
  std::string with_point(trim(text));
  std::ranges::replace(with_point, ',', '.');
  return parse_number<double>(with_point);
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const auto ends_line = [](char c) { return c == '\n' || c == '\r' || c == '\0'; };
  const auto* const begin = std::ranges::find_if_not(text, ends_line);
  const auto* const end = std::find_if(begin, text.end(), ends_line);
  text = {end, text.end()};
  return trim({begin, end});
}

Settings Settings::section(std::string_view heading) const {
  std::string_view below = text_;
  while (!below.empty() && take_line(below) != heading) continue;
  std::string_view after = below;
  while (!after.empty() && !take_line(after).starts_with('[')) continue;
  return Settings(below.substr(0, below.size() - after.size()), separators_);
}

std::string_view Settings::text(std::string_view key, std::string_view otherwise) const {
  for (std::string_view rest = text_; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (!line.starts_with(key)) continue;
    const std::size_t end = line.find_first_of(separators_);
    if (end != std::string_view::npos && trim(line.substr(0, end)) == key) {
      return trim(line.substr(end + 1));
    }
  }
  return otherwise;
}

std::optional<double> Settings::number(std::string_view key) const {
  return decimal_number(text(key));
}

std::int64_t Settings::count(std::string_view key) const {
  return std::max<std::int64_t>(parse_number<std::int64_t>(text(key)).value_or(0), 0);
}

std::optional<double> micrometres(std::optional<double> length, std::string_view unit) {
  // ImageJ escapes signs beyond ASCII. Microscopes leave the micro sign in Latin-1 or Shift JIS.
  const std::string lower = lower_case(unit);
  if (is_one_of(lower, "\\u00b5m \\u03bcm \xb5m \u0192\u00cam")) unit = "um";
  if (is_one_of(lower, "\\u00c5 \\u212b \xc5")) unit = "angstrom";
  const double edge = std::abs(length.value_or(0)) * micrometres_per(unit).value_or(0);
  if (!std::isnormal(edge)) return std::nullopt;
  return parse_number<double>(std::format("{:.7g}", edge));
}

std::optional<double> micrometres(std::string_view length_and_unit) {
  const std::size_t digits = length_and_unit.find_last_of("0123456789") + 1;
  return micrometres(decimal_number(length_and_unit.substr(0, digits)),
                     trim(length_and_unit.substr(digits)));
}

}  // namespace lithify
