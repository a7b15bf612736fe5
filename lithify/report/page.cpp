#include "lithify/report/page.h"

#include <format>

#include "lithify/io/deflate.h"
#include "lithify/report/assets.h"

namespace lithify {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::string_view group = bytes.substr(i, 3);
    std::uint32_t bits = 0;
    for (std::size_t j = 0; j < group.size(); ++j) {
      bits |= std::uint32_t{static_cast<std::uint8_t>(group[j])} << (16 - 8 * j);
    }
    for (std::size_t j = 0; j <= group.size(); ++j) {
      text[i / 3 * 4 + j] = digits[(bits >> (18 - 6 * j)) & 63];
    }
  }
  return text;
}

}  // namespace

Page::Page(std::string_view name) : name_(name) {
  add_script("plotly.min.js");
  add_script("report.js");
}

void Page::add_data(std::string_view name, std::string_view text) {
  data_ += std::format("<script type=\"text/plain\" id=\"data-{}\">{}</script>\n", name, text);
}

void Page::add_json(std::string_view name, std::string_view json) {
  // Without a '<', nothing in a string can end the element.
  std::string escaped;
  for (const char c : json) escaped += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  add_data(name, escaped);
}

void Page::add_bytes(std::string_view name, std::span<const std::byte> bytes) {
  add_data(name, base64(deflate_bytes(bytes)));
}

void Page::add_integers(std::string_view name, std::span<const std::int32_t> values) {
  // Zigzag and LEB128, as in Protocol Buffers.
  std::string bytes;
  for (const std::int32_t value : values) {
    auto bits = (static_cast<std::uint32_t>(value) << 1) ^ static_cast<std::uint32_t>(value >> 31);
    for (; bits >= 128; bits >>= 7) bytes += static_cast<char>(bits | 128);
    bytes += static_cast<char>(bits);
  }
  add_bytes(name, std::as_bytes(std::span(bytes)));
}

void Page::add_picture(std::string_view name, std::string_view contents) {
  add_data(name, base64(contents));
}

void Page::add_script(std::string_view asset_name) {
  scripts_ += std::format("<script>\n{}</script>\n", asset(asset_name));
}

std::string Page::html() const {
  return std::format("{}<style>\n{}{}</style>\n{}{}{}", asset("head.html"), asset("report.css"),
                     asset(name_ + ".css"), asset(name_ + ".html"), data_, scripts_);
}

}  // namespace lithify
