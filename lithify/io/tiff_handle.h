#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <memory>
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

  /// A tag of the current page, or its default, or else zero. T must be libtiff's type for it.
  template <class T>
  T tag(std::uint32_t id) const {
    T value{};
    TIFFGetFieldDefaulted(get(), id, &value);
    return value;
  }

  /// A text tag, which libtiff need not know. Empty if absent.
  std::string text_tag(std::uint32_t id) const;

  /// Throws InputError with libtiff's reason if a call failed, or a codec met corrupt data.
  void require(bool succeeded) const;

 private:
  static int on_error(TIFF* tiff, void* self, const char* module, const char* format,
                      va_list values);
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                        va_list values);

  const InputFile* file_;
  std::string error_ = "its structure is not valid";
  bool is_corrupt_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace lithify
