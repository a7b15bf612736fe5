#include "lithify/io/tiff_handle.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <new>
#include <string_view>

#include "lithify/core/error.h"
#include "lithify/io/limits.h"

namespace lithify {

TiffHandle::TiffHandle(const InputFile& file) : file_(&file) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  // Unmapped ("m"), with its strips whole ("c"), and their places read only when needed ("D").
  tiff_.reset(TIFFClientOpenExt(
      file.name().c_str(), "rmcD", this, on_read,
      [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, on_seek,
      [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffHandle*>(self)->file_->size(); },
      nullptr, nullptr, options.get()));
  require(tiff_ != nullptr);
}

void TiffHandle::go_to(std::uint64_t offset) const {
  if (TIFFCurrentDirOffset(get()) != offset) require(TIFFSetSubDirectory(get(), offset) != 0);
}

std::string TiffHandle::text_tag(std::uint32_t id) const {
  const TIFFField* const field = TIFFFindField(get(), id, TIFF_ANY);
  if (!field) return {};
  const char* start = nullptr;
  std::uint32_t count = 0;
  const bool is_counted = TIFFFieldPassCount(field) != 0;
  const int found =
      is_counted ? TIFFGetField(get(), id, &count, &start) : TIFFGetField(get(), id, &start);
  if (found == 0 || !start) return {};
  const std::string_view text = is_counted ? std::string_view(start, count) : start;
  if (std::ssize(text) > limits::header_bytes) {
    throw InputError("{} has a tag of {} bytes, over the limit of {}", file_->name(), text.size(),
                     limits::header_bytes);
  }
  return std::string(text);
}

void TiffHandle::require(bool succeeded) const {
  if (!succeeded || is_corrupt_) file_->refuse_as_damaged(error_);
}

std::int64_t TiffHandle::read(std::span<std::byte> bytes) {
  constexpr std::int64_t window_bytes = 4096;
  if (position_ < 0 || position_ >= file_->size()) return 0;
  const std::int64_t left = file_->size() - position_;
  const std::int64_t count = std::min(std::ssize(bytes), left);
  if (count >= window_bytes) {
    file_->read(position_, bytes.first(count));
  } else {
    if (position_ < window_start_ || position_ + count > window_start_ + std::ssize(window_)) {
      window_ = file_->read_text(position_, std::min(window_bytes, left));
      window_start_ = position_;
    }
    std::memcpy(bytes.data(), &window_[position_ - window_start_], count);
  }
  position_ += count;
  return count;
}

tmsize_t TiffHandle::on_read(thandle_t self, void* bytes, tmsize_t count) {
  // An exception must not pass through libtiff, which reports the failure itself.
  try {
    return static_cast<TiffHandle*>(self)->read(
        {static_cast<std::byte*>(bytes), static_cast<std::size_t>(count)});
  } catch (const std::exception&) {
    return -1;
  }
}

toff_t TiffHandle::on_seek(thandle_t self, toff_t offset, int origin) {
  TiffHandle& handle = *static_cast<TiffHandle*>(self);
  if (origin != SEEK_SET) offset += origin == SEEK_CUR ? handle.position_ : handle.file_->size();
  handle.position_ = static_cast<std::int64_t>(offset);
  return offset;
}

int TiffHandle::on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                         va_list values) {
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), format, values);
  static_cast<TiffHandle*>(self)->error_ = message.data();
  return 1;
}

int TiffHandle::on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                           va_list values) {
  // These codecs only warn about corrupt data, and make up the pixels that they lack.
  const std::string_view source = module ? module : "";
  if (source == "JPEGLib" || source.starts_with("Fax") || source == "PackBitsDecode") {
    static_cast<TiffHandle*>(self)->is_corrupt_ = true;
    on_error(tiff, self, module, format, values);
  }
  // A loop of directories fails with only a warning.
  if (source == "_TIFFCheckDirNumberAndOffset") on_error(tiff, self, module, format, values);
  return 1;
}

}  // namespace lithify
