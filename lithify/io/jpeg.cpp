#include "lithify/io/jpeg.h"

#include <turbojpeg.h>

#include <cmath>
#include <memory>
#include <new>

namespace lithify {
namespace {

/// Reads the header when it is made, and the pixels only if asked.
class Decoder {
 public:
  explicit Decoder(const InputFile& file)
      : file_(&file), contents_(file.read_text(0, file.size())) {
    if (!state_) throw std::bad_alloc();
    // A truncated file is only a warning to libjpeg, which would fill the rest with gray.
    check(tj3Set(state_.get(), TJPARAM_STOPONWARNING, 1));
    // Each scan of a progressive file goes over all pixels. Real files have about ten.
    check(tj3Set(state_.get(), TJPARAM_SCANLIMIT, 500));
    check(tj3DecompressHeader(state_.get(), bytes(), contents_.size()));
  }

  bool is_cmyk() const {
    return get(TJPARAM_COLORSPACE) == TJCS_CMYK || get(TJPARAM_COLORSPACE) == TJCS_YCCK;
  }

  ImageLayout layout() const {
    return {.shape = {1, get(TJPARAM_JPEGHEIGHT), get(TJPARAM_JPEGWIDTH)},
            .channels = get(TJPARAM_COLORSPACE) == TJCS_GRAY ? 1 : 3,
            .type = get(TJPARAM_PRECISION) > 8 ? DataType::uint16 : DataType::uint8};
  }

  void decode(Image& image) const {
    if (layout() != image.layout()) file_->refuse_as_damaged("it changed while being read");
    if (is_cmyk()) {
      decode_inks(image);
    } else {
      decompress(image, image.channels() == 1 ? TJPF_GRAY : TJPF_RGB);
    }
  }

 private:
  const unsigned char* bytes() const {
    return reinterpret_cast<const unsigned char*>(contents_.data());
  }
  int get(TJPARAM parameter) const { return tj3Get(state_.get(), parameter); }
  void check(int status) const {
    if (status != 0) file_->refuse_as_damaged(tj3GetErrorStr(state_.get()));
  }

  void decompress(Image& image, TJPF format) const {
    const auto run =
        [&]<class T>(int function(tjhandle, const unsigned char*, std::size_t, T*, int, int)) {
          check(function(state_.get(), bytes(), contents_.size(),
                         reinterpret_cast<T*>(image.bytes().data()), 0, format));
        };
    if (get(TJPARAM_PRECISION) <= 8) {
      run(tj3Decompress8);
    } else if (get(TJPARAM_PRECISION) <= 12) {
      run(tj3Decompress12);
    } else {
      run(tj3Decompress16);
    }
  }

  /// A CMYK file stores the light that each ink leaves.
  void decode_inks(Image& image) const {
    Image inks = file_->allocate({.shape = image.shape(), .channels = 4, .type = image.type()});
    decompress(inks, TJPF_CMYK);
    const double white = (1 << get(TJPARAM_PRECISION)) - 1;
    image.visit([&]<class T>(std::span<T> colours) {
      const std::span<T> left = inks.values<T>();
      for (std::size_t i = 0; i < colours.size(); ++i) {
        const std::size_t pixel = i / 3 * 4;
        colours[i] = static_cast<T>(std::lround(left[pixel + i % 3] / white * left[pixel + 3]));
      }
    });
  }

  const InputFile* file_;
  std::string contents_;
  std::unique_ptr<void, decltype(&tj3Destroy)> state_{tj3Init(TJINIT_DECOMPRESS), tj3Destroy};
};

}  // namespace

OpenImage open_jpeg(const SharedFile& file) {
  const Decoder header(*file);
  const auto fill = [file](Range /*slices*/, Image& image) { Decoder(*file).decode(image); };
  OpenImage result{{}, file_source(file, header.layout(), fill)};
  file->require_credible_expansion(header.layout().approximate_bytes());
  if (header.is_cmyk())
    result.notes.emplace_back("its colours are stored as CMYK, and read as RGB");
  return result;
}

}  // namespace lithify
