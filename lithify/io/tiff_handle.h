#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <memory>
#include <span>
#include <string>

#include "lithify/io/input_file.h"

namespace lithify {

/// libtiff's view of a file, for one thread. It collects libtiff's messages instead of letting
/// them be printed.
class TiffHandle {
 public:
  /// Starts at the first page.
  explicit TiffHandle(const InputFile& file);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle() = default;

  TIFF* get() const { return tiff_.get(); }
  const InputFile& file() const { return *file_; }

  /// Makes the page whose directory is at `offset` the current one.
  void go_to(std::uint64_t offset) const;

  /// A tag of the current page, or its default, or else zero. T must be libtiff's type for it.
  template <class T>
  T tag(std::uint32_t id) const {
    T value{};
    TIFFGetFieldDefaulted(get(), id, &value);
    return value;
  }

  /// A text tag, which libtiff need not know. Empty if absent; refused if over the limit.
  std::string text_tag(std::uint32_t id) const;

  /// Throws InputError with libtiff's reason if a call failed, or a codec met corrupt data.
  void require(bool succeeded) const;

 private:
  /// From position_. A directory is read in many small pieces, which come from a window.
  std::int64_t read(std::span<std::byte> bytes);

  static tmsize_t on_read(thandle_t self, void* bytes, tmsize_t count);
  static toff_t on_seek(thandle_t self, toff_t offset, int origin);
  static int on_error(TIFF* tiff, void* self, const char* module, const char* format,
                      va_list values);
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                        va_list values);

  const InputFile* file_;
  std::int64_t position_ = 0;
  std::string window_;
  std::int64_t window_start_ = 0;
  std::string error_ = "its structure is not valid";
  bool is_corrupt_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace lithify
