#include "lithify/io/output_folder.h"

#include "lithify/core/error.h"

namespace lithify {

namespace fs = std::filesystem;

void check_output_folder(const fs::path& folder, const std::vector<fs::path>& names,
                         std::span<const fs::path> inputs, Overwrite overwrite) {
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) {
    // The folders to be made must be allowed in the nearest one that exists.
    fs::path first_new = folder;
    while (first_new.has_parent_path() && !fs::exists(first_new.parent_path(), ignored)) {
      first_new = first_new.parent_path();
    }
    check_output(first_new, overwrite);
    return;
  }
  if (!fs::is_directory(folder, ignored)) {
    throw InputError("{} is a file. Give a folder for the results", folder.string());
  }
  for (const fs::path& name : names) {
    check_is_no_input(folder / name, inputs);
    check_output(folder / name, overwrite);
  }
}

}  // namespace lithify
