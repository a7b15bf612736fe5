#include "lithify/io/jpeg.h"

#include <turbojpeg.h>

#include <memory>
#include <new>

#include "lithify/core/error.h"

namespace lithify {

OpenImage open_jpeg(const SharedFile& file) {
  const std::string contents = file->read_text(0, file->size());
  const auto* const bytes = reinterpret_cast<const unsigned char*>(contents.data());
  const std::unique_ptr<void, decltype(&tj3Destroy)> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tjhandle decoder = owner.get();
  if (!decoder) throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status != 0) file->refuse_as_damaged(tj3GetErrorStr(decoder));
  };

  // A truncated file is only a warning to libjpeg, which would fill the rest with gray.
  check(tj3Set(decoder, TJPARAM_STOPONWARNING, 1));
  check(tj3DecompressHeader(decoder, bytes, contents.size()));
  const int colours = tj3Get(decoder, TJPARAM_COLORSPACE);
  if (colours == TJCS_CMYK || colours == TJCS_YCCK || tj3Get(decoder, TJPARAM_PRECISION) > 8) {
    throw InputError("{} is a CMYK JPEG or has over 8 bits. Save it as TIFF", file->name());
  }
  const bool is_gray = colours == TJCS_GRAY;
  Image image = file->allocate(
      {.shape = {1, tj3Get(decoder, TJPARAM_JPEGHEIGHT), tj3Get(decoder, TJPARAM_JPEGWIDTH)},
       .channels = is_gray ? 1 : 3});
  check(tj3Decompress8(decoder, bytes, contents.size(), image.values<std::uint8_t>().data(), 0,
                       is_gray ? TJPF_GRAY : TJPF_RGB));
  return {{}, image};
}

}  // namespace lithify
