#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "lithify/core/image.h"

namespace lithify {

/// A file open for reading, from any number of threads. Every failure is an InputError that
/// names the file.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::string& name() const { return name_; }
  std::int64_t size() const { return size_; }

  /// Fills all of `bytes`.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  std::string read_text(std::int64_t offset, std::int64_t count) const;

  /// Reads values that are stored as an Image holds them.
  Image read_values(std::int64_t offset, const ImageLayout& layout) const;

  /// Makes room for what a header describes, unless that is nothing or exceeds the memory.
  Image allocate(const ImageLayout& layout) const;

  /// Refuses the file as truncated unless it has these bytes.
  void require_bytes(std::int64_t offset, double count) const;

  [[noreturn]] void refuse_as_damaged(std::string_view cause) const;

 private:
  std::string name_;
  std::int64_t size_ = 0;
  int descriptor_ = -1;
};

}  // namespace lithify
