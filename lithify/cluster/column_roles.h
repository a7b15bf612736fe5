#pragma once

#include <string_view>

namespace lithify {

// What a column holds, judged by the names that Lithify, ImageJ and scikit-image use. Case,
// punctuation and a unit such as "(µm²)" or "_px" are ignored.

/// The pore's own area.
bool is_area(std::string_view name);

/// Any area or length of the pore.
bool measures_size(std::string_view name);

/// A number, position, direction or earlier result, which says nothing about size or shape.
bool is_record(std::string_view name);

}  // namespace lithify
