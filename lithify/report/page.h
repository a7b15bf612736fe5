#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lithify {

/// A report as one HTML file that needs no network. Every page has Plotly, report.css and
/// report.js, whose readJson, readBytes and so on fetch the data added here by name.
/// Data never becomes markup, so it may hold any text of the user's.
class Page {
 public:
  /// Uses the assets `name`.html for the body and `name`.css.
  explicit Page(std::string_view name);

  void add_json(std::string_view name, std::string_view json);

  void add_bytes(std::string_view name, std::span<const std::byte> bytes);

  /// Compact, and the more so the nearer the values are to zero.
  void add_integers(std::string_view name, std::span<const std::int32_t> values);

  /// The contents of a JPEG or PNG file.
  void add_picture(std::string_view name, std::string_view contents);

  /// Adds a script from the assets. Scripts run in this order, after all data.
  void add_script(std::string_view asset_name);

  std::string html() const;

 private:
  void add_data(std::string_view name, std::string_view text);

  std::string name_;
  std::string data_;
  std::string scripts_;
};

}  // namespace lithify
