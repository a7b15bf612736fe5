#pragma once

// The values that follow an NRRD or MetaImage header, or lie in the files that it names.

#include <cstdint>
#include <string>
#include <vector>

#include "lithify/io/stored_array.h"
#include "lithify/io/text_header.h"

namespace lithify {

enum class Encoding { raw, text, hex, deflate, bzip2 };

struct DataPlace {
  std::vector<std::string> names{};  ///< Each holds as many slices. None: the header's own file.
  Encoding encoding = Encoding::raw;
  std::int64_t start = 0;      ///< In each file.
  std::int64_t line_skip = 0;  ///< From there.
  std::int64_t byte_skip = 0;  ///< Then, after any unpacking. With -1 the values end the file.
};

/// From one name, from "LIST" with the remaining lines, or from "slice%03d.raw FIRST LAST STEP".
std::vector<std::string> data_file_names(const HeaderFields& fields, std::string_view field,
                                         LineReader& lines);

/// Gives `image` its source and data files. Those must lie in the header's folder or below it, so
/// that someone else's header cannot have any other file read.
void open_data(const SharedFile& header, StoredArray array, const DataPlace& place,
               OpenImage& image);

}  // namespace lithify
