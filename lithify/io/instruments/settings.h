#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lithify {

/// Text with a key and its value on each line, as ImageJ and microscopes write it. A NUL byte also
/// ends a line, so the text may lie between binary blocks. Of a repeated key the first counts.
class Settings {
 public:
  /// `text` must outlive this. The first of `separators` on a line ends its key.
  explicit Settings(std::string_view text, std::string_view separators = "=")
      : text_(text), separators_(separators) {}

  /// The lines below a heading such as "[Scan]".
  Settings section(std::string_view heading) const;

  std::string_view text(std::string_view key, std::string_view otherwise = {}) const;

  /// With a decimal point or comma.
  std::optional<double> number(std::string_view key) const;

  /// Zero unless the value is a positive integer.
  std::int64_t count(std::string_view key) const;

 private:
  std::string_view text_;
  std::string_view separators_;
};

/// Removes the first line from `text`, and returns it trimmed. Empty lines are passed over.
std::string_view take_line(std::string_view& text);

/// The size of a `length` in a `unit` as metadata spells it, to seven digits: all that a TIFF
/// resolution holds. Empty for a length of zero or a unit that is no metric length.
std::optional<double> micrometres(std::optional<double> length, std::string_view unit);

/// The same for a text such as "1.2 nm".
std::optional<double> micrometres(std::string_view length_and_unit);

}  // namespace lithify
