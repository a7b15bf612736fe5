#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lithify {

/// The text of a file as UTF-8 without a byte-order mark. Without an `encoding`, such as
/// "windows-1252", ICU detects it: reliably for Unicode, and by guesswork for the letters beyond
/// ASCII in older encodings. Throws InputError if the file is not text or the encoding is unknown.
std::string read_text_file(const std::filesystem::path& path,
                           const std::optional<std::string>& encoding = {});

}  // namespace lithify
