#pragma once

#include <cstdint>
#include <functional>

#include "lithify/core/image.h"
#include "lithify/io/output_file.h"

namespace lithify {

/// Draws `rows` of slice `z` into an image of just those rows, which starts as zeros. It is called
/// from several threads at once.
using DrawRows = std::function<void(std::int64_t z, Range rows, Image& strip)>;

/// Writes a compressed TIFF of unsigned labels strip by strip, so the whole image is never in
/// memory.
void write_label_tiff(OutputFile& file, const ImageLayout& layout, const DrawRows& draw);

}  // namespace lithify
