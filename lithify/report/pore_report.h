#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lithify/cluster/description.h"
#include "lithify/cluster/typing.h"
#include "lithify/core/table.h"
#include "lithify/pores/section.h"

namespace lithify {

struct PoreReport {
  std::string_view summary_json;          ///< What the command prints.
  std::string_view types_json;            ///< The file that the page edits and offers for download.
  std::span<const PoreSection> sections;  ///< None if the pores came as a table.
  const Table* pores;
  const Typing* typing;
  const Description* description;
  bool is_applied = false;  ///< Whether the types were made from other pores, in an earlier run.
};

/// The page on which a geologist looks at the types, and splits, folds and renames them.
std::string to_html(const PoreReport& report);

}  // namespace lithify
