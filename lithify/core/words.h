#pragma once

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>

namespace lithify {

/// Changes only the ASCII letters, whatever the locale.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Whether `word` is in a list of words with single spaces between them.
inline bool is_one_of(std::string_view word, std::string_view list) {
  return std::ranges::any_of(std::views::split(list, ' '),
                             [&](auto listed) { return std::ranges::equal(listed, word); });
}

/// The words with commas between them, cut short with a count if there are more than `most`.
template <class Words>
std::string comma_list(const Words& words, std::size_t most = 40) {
  std::string list;
  for (const auto& word : words | std::views::take(most))
    (list += list.empty() ? "" : ", ") += word;
  if (words.size() > most) list += " and " + std::to_string(words.size() - most) + " more";
  return list;
}

}  // namespace lithify
