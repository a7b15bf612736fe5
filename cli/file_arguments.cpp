#include "cli/file_arguments.h"

namespace lithify::cli {
namespace {

std::vector<std::int64_t> parse_lengths(const std::string& text) {
  std::vector<std::int64_t> lengths;
  for (const std::string_view part : split(text, ',')) {
    read_value("--shape", std::string(part), lengths);
  }
  if (lengths.size() == 1) lengths.assign(3, std::int64_t{lengths[0]});
  return lengths;
}

}  // namespace

std::vector<Argument> file_arguments(FileOptions& options) {
  return {
      option("--shape", "Z,Y,X", options.shape, parse_lengths,
             "Of a raw file, in which x varies fastest. Also N for a cube, or Y,X"),
      option(
          "--dtype", "TYPE", options.dtype, [](const std::string& name) { return name; },
          "Of a raw file, such as uint16 or float32. Otherwise uint8"),
      choice<std::endian>("--byte-order", options.byte_order,
                          {{"little", std::endian::little}, {"big", std::endian::big}},
                          "Of a raw file. Otherwise little, unless only big gives an image"),
      option("--offset", "BYTES", options.offset, "To skip at the start of a raw file"),
      option("--dataset", "NAME", options.dataset, "Of an HDF5 file that has several"),
  };
}

}  // namespace lithify::cli
