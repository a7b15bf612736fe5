#pragma once

#include <cstdint>

#include "lithify/io/instruments/microscopes.h"
#include "lithify/io/instruments/stack_description.h"
#include "lithify/io/tiff_handle.h"
#include "lithify/io/tiff_page.h"

namespace lithify {

/// From the description of the current page, which has `format`, in a file of so many `pages`.
StackDescription read_stack_tags(const TiffHandle& tiff, const PageFormat& format,
                                 std::int64_t pages);

/// From the tags that microscopes add to the current page.
Scan read_microscope_tags(const TiffHandle& tiff, const Shape& shape);

}  // namespace lithify
