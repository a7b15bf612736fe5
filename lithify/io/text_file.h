#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lithify {

struct DecodedText {
  std::string text;         ///< UTF-8 without a byte-order mark.
  bool is_assumed = false;  ///< Whether it has characters beyond ASCII, read as Windows-1252.
};

/// Reads up to 2 GB in the given `encoding`, such as "shift_jis", or else in the form of Unicode
/// that ICU finds. What is not Unicode is read as Windows-1252, as Excel saves it in the West: a
/// table has too few words to tell the older encodings apart. Throws InputError if the encoding is
/// unknown.
DecodedText decode_text(std::string_view bytes, const std::optional<std::string>& encoding = {});

/// The same for a file. Throws InputError too if it is not text.
DecodedText read_text_file(const std::filesystem::path& path,
                           const std::optional<std::string>& encoding = {});

}  // namespace lithify
