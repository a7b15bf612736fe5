#include "lithify/io/tiff_handle.h"

#include <array>
#include <cstdio>
#include <new>
#include <string_view>

namespace lithify {

TiffHandle::TiffHandle(const InputFile& file) : file_(&file) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  // Unmapped ("m") and with its strips whole ("c"), plain data is read straight into place.
  tiff_.reset(TIFFOpenExt(file.name().c_str(), "rmc", options.get()));
  require(tiff_ != nullptr);
}

std::string TiffHandle::text_tag(std::uint32_t id) const {
  const TIFFField* const field = TIFFFindField(get(), id, TIFF_ANY);
  if (!field) return {};
  const char* text = nullptr;
  if (TIFFFieldPassCount(field) == 0) return TIFFGetField(get(), id, &text) != 0 ? text : "";
  std::uint32_t count = 0;
  if (TIFFGetField(get(), id, &count, &text) == 0 || !text) return {};
  return {text, count};
}

void TiffHandle::require(bool succeeded) const {
  if (!succeeded || is_corrupt_) file_->refuse_as_damaged(error_);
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
  return 1;
}

}  // namespace lithify
