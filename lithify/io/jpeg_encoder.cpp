#include "lithify/io/jpeg_encoder.h"

#include <turbojpeg.h>

#include <memory>
#include <new>

namespace lithify {

std::string encode_jpeg(const Image& image) {
  constexpr int quality = 82;
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  if (!encoder) throw std::bad_alloc();
  const bool is_gray = image.channels() == 1;
  tj3Set(encoder.get(), TJPARAM_QUALITY, quality);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, is_gray ? TJSAMP_GRAY : TJSAMP_420);
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(
      encoder.get(), image.values<std::uint8_t>().data(), static_cast<int>(image.shape().x), 0,
      static_cast<int>(image.shape().y), is_gray ? TJPF_GRAY : TJPF_RGB, &bytes, &size);
  const std::unique_ptr<unsigned char, decltype(&tj3Free)> owner(bytes, tj3Free);
  if (status != 0) throw std::runtime_error(tj3GetErrorStr(encoder.get()));
  return {bytes, bytes + size};
}

}  // namespace lithify
