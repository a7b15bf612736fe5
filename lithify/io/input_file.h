#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lithify/core/image_source.h"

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

  /// Refuses what a header describes if that is nothing or exceeds the memory.
  void require_room(const ImageLayout& layout) const;

  /// Refuses it if it is nothing or exceeds the limits.
  void require_within_limits(const ImageLayout& layout) const;

  /// Refuses a claim that the file unpacks to this many bytes, if that exceeds the limits.
  void require_credible_expansion(double bytes) const;

  /// Makes room for it, after require_room().
  Image allocate(const ImageLayout& layout) const;

  /// Refuses the file as truncated unless it has these bytes.
  void require_bytes(std::int64_t offset, double count) const;

  [[noreturn]] void refuse_as_damaged(std::string_view cause) const;

 private:
  std::string name_;
  std::int64_t size_ = 0;
  int descriptor_ = -1;
};

/// Kept open by the sources that read from it.
using SharedFile = std::shared_ptr<const InputFile>;

/// An image of which `fill(slices, image)` reads any slices into room made for them. Refuses the
/// file at once if it exceeds the limits, or not even one slice fits in memory.
ImageSource file_source(const SharedFile& file, const ImageLayout& layout,
                        const std::function<void(Range, Image&)>& fill);

}  // namespace lithify
