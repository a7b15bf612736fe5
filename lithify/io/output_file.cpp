#include "lithify/io/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "lithify/core/error.h"
#include "lithify/core/words.h"

namespace lithify {

namespace fs = std::filesystem;

void check_output(const fs::path& path, Overwrite overwrite) {
  const std::string name = path.string();
  if (name.empty()) throw InputError("the output has no name");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InputError("cannot write {}: {}", name, error.message());
  if (fs::is_directory(status)) throw InputError("{} is a folder. Give the name of a file", name);
  if (fs::is_other(status)) throw InputError("{} is not an ordinary file", name);
  if (fs::exists(status) && overwrite == Overwrite::no) {
    throw InputError("{} already exists. Add --force to replace it", name);
  }
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!fs::is_directory(folder, error)) {
    throw InputError("cannot write {}: the folder {} does not exist", name, folder.string());
  }
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    throw InputError("cannot write {}: the folder {} is read-only", name, folder.string());
  }
}

void check_is_no_input(const std::filesystem::path& path,
                       std::span<const std::filesystem::path> inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::equivalent(path, input, missing)) continue;
    throw InputError("{} is also an input, so the output needs another name", path.string());
  }
}

OutputFile::OutputFile(fs::path path, Overwrite overwrite)
    : path_(std::move(path)),
      overwrite_(overwrite),
      temporary_path_(path_.parent_path() /
                      std::format(".lithify-{}-{:08x}.partial", getpid(), std::random_device()())) {
  check_output(path_, overwrite_);
  stream_.open(temporary_path_, std::ios::binary);
  check_stream();
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(temporary_path_, ignored);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  check_stream();
}

void OutputFile::commit() {
  stream_.close();
  check_stream();
  // Another program may have made the file while this one was being written.
  check_output(path_, overwrite_);
  fs::rename(temporary_path_, path_);
}

void OutputFile::check_stream() const {
  if (stream_.fail()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

void write_file(const fs::path& path, std::string_view contents, Overwrite overwrite) {
  OutputFile file(path, overwrite);
  file.write(contents);
  file.commit();
}

std::string lower_case_extension(const fs::path& path) {
  return lower_case(path.extension().string());
}

}  // namespace lithify
