#include "lithify/io/tiff_page.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

/// Value `index` of a row of `bits`-bit values, as libtiff delivers it.
std::uint64_t stored_value(const std::uint8_t* row, std::int64_t index, int bits) {
  std::uint64_t value = 0;
  const std::int64_t first_bit = index * bits;
  if (bits % 8 == 0) {
    for (int i = 0; i < bits / 8; ++i) value |= std::uint64_t{row[first_bit / 8 + i]} << (8 * i);
    return value;
  }
  // Packed values start at the high bit, whatever the byte order of the file.
  const std::int64_t end_byte = divide_up(first_bit + bits, 8);
  for (std::int64_t i = first_bit / 8; i < end_byte; ++i) value = value << 8 | row[i];
  return value >> (8 * end_byte - first_bit - bits) & ((std::uint64_t{1} << bits) - 1);
}

/// Decodes the strips or tiles of one page into its place in an image.
class PageDecoder {
 public:
  PageDecoder(const TiffHandle& tiff, const TiffPage& page, Image slice, std::int64_t first_channel)
      : tiff_(&tiff),
        format_(page.format),
        slice_(std::move(slice)),
        first_channel_(first_channel) {
    tiff.require(TIFFSetSubDirectory(tiff.get(), page.offset) != 0);
    is_tiled_ = TIFFIsTiled(tiff.get()) != 0;
    const bool is_planar = tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    samples_ = is_planar ? 1 : format_.samples;
    width_ = is_tiled_ ? tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : format_.width;
    height_ = is_tiled_ ? tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                        : std::min<std::int64_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                                 format_.height);
    tiff.require(width_ > 0 && height_ > 0);
    // Any other number of blocks would leave pixels undefined or reach outside the image.
    tiff.require(page.blocks == blocks_across() * blocks_down() * (format_.samples / samples_));
    row_bytes_ = divide_up(width_ * samples_ * format_.stored.bits, 8);
    prepare_codec();
  }

  void decode(std::int64_t block) {
    const std::int64_t x = block % blocks_across() * width_;
    const std::int64_t y = block / blocks_across() % blocks_down() * height_;
    const std::int64_t channel = first_channel_ + block / (blocks_across() * blocks_down());
    const std::int64_t rows = std::min(height_, format_.height - y);
    const auto place = [&](std::int64_t row) {
      const std::int64_t pixel = (y + row) * format_.width + x;
      return &slice_
                  .bytes()[(pixel * slice_.channels() + channel) * bytes_per_value(slice_.type())];
    };
    if (!is_tiled_ && matches_image()) {
      read(block, place(0), rows * row_bytes_);
      return;
    }
    if (buffer_.bytes().empty())
      buffer_ = tiff_->file().allocate({.shape = {1, height_, row_bytes_}});
    std::uint8_t* const stored = buffer_.values<std::uint8_t>().data();
    read(block, stored, (is_tiled_ ? height_ : rows) * row_bytes_);
    for (std::int64_t row = 0; row < rows; ++row) {
      copy_row(stored + row * row_bytes_, std::min(width_, format_.width - x), place(row));
    }
  }

 private:
  std::int64_t blocks_across() const { return divide_up(format_.width, width_); }
  std::int64_t blocks_down() const { return divide_up(format_.height, height_); }

  bool matches_image() const {
    return samples_ == slice_.channels() && format_.stored.bits == stored_type(slice_.type()).bits;
  }

  void prepare_codec() const {
    const std::string& name = tiff_->file().name();
    const auto compression = tiff_->tag<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(compression) == 0) {
      const TIFFCodec* const codec = TIFFFindCODEC(compression);
      throw InputError("{} uses TIFF compression {} ({}), which cannot be read. Save it with LZW",
                       name, compression, codec ? codec->name : "unknown");
    }
    const auto colours = tiff_->tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    if (colours == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && samples_ == 3) {
      tiff_->require(TIFFSetField(tiff_->get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
    } else if (colours > PHOTOMETRIC_PALETTE) {
      throw InputError(
          "{} stores colours as CMYK, YCbCr, Lab or the like (TIFF photometric {}). Save it as "
          "gray or RGB",
          name, colours);
    }
  }

  void read(std::int64_t block, void* bytes, std::int64_t count) const {
    const auto read_block = is_tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    tiff_->require(TIFFGetStrileOffset(tiff_->get(), block) != 0 &&
                   read_block(tiff_->get(), block, bytes, count) == count);
  }

  void copy_row(const std::uint8_t* stored, std::int64_t pixels, std::byte* place) const {
    const int bits = format_.stored.bits;
    if (matches_image()) {
      std::memcpy(place, stored, pixels * samples_ * bits / 8);
      return;
    }
    with_value_type(slice_.type(), [=, samples = samples_,
                                    channels = slice_.channels()](auto zero) {
      constexpr std::int64_t size = sizeof(zero);
      for (std::int64_t sample = 0; sample < samples; ++sample) {
        for (std::int64_t x = 0; x < pixels; ++x) {
          const std::int64_t index = x * samples + sample;
          std::uint64_t value = 0;
          if (bits == 8 * size) {
            std::memcpy(&value, stored + index * size, size);
          } else {
            value = bits == 1 ? stored_value(stored, index, 1) : stored_value(stored, index, bits);
          }
          std::memcpy(place + (x * channels + sample) * size, &value, size);
        }
      }
    });
  }

  const TiffHandle* tiff_;
  PageFormat format_;
  Image slice_;
  std::int64_t first_channel_;
  bool is_tiled_ = false;
  // Of one block.
  std::int64_t samples_ = 0;
  std::int64_t width_ = 0;
  std::int64_t height_ = 0;
  std::int64_t row_bytes_ = 0;
  Image buffer_;
};

NumberKind number_kind(const TiffHandle& tiff) {
  switch (tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
      return NumberKind::unsigned_integer;
    case SAMPLEFORMAT_INT:
      return NumberKind::signed_integer;
    case SAMPLEFORMAT_IEEEFP:
      return NumberKind::floating_point;
    default:
      throw InputError("{} holds complex numbers, not gray values", tiff.file().name());
  }
}

}  // namespace

TiffPage describe_current_page(const TiffHandle& tiff) {
  if (tiff.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw InputError("{} keeps a volume in one TIFF page. Save it with a page for each slice",
                     tiff.file().name());
  }
  constexpr std::uint32_t preview_flags = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
  TIFF* const handle = tiff.get();
  return {
      .offset = TIFFCurrentDirOffset(handle),
      .format = {.height = tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                 .width = tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                 .samples = tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                 .stored = {number_kind(tiff), tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)}},
      .blocks = TIFFIsTiled(handle) != 0 ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle),
      .is_preview = (tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & preview_flags) != 0};
}

void decode_pages(const InputFile& file, std::span<const TiffPage> pages, Image& image) {
  // The blocks of all pages are numbered through, so that one large page is shared out too.
  std::vector<std::int64_t> first_blocks{0};
  for (const TiffPage& page : pages) first_blocks.push_back(first_blocks.back() + page.blocks);

  const auto decode_blocks = [&](Range blocks) {
    const TiffHandle tiff(file);
    for (std::int64_t i = 0; i < std::ssize(pages); ++i) {
      const std::int64_t begin = std::max(blocks.begin, first_blocks[i]);
      const std::int64_t end = std::min(blocks.end, first_blocks[i + 1]);
      if (begin >= end) continue;
      const std::int64_t plane = i * pages[i].format.samples;
      PageDecoder decoder(tiff, pages[i], image.slice(plane / image.channels()),
                          plane % image.channels());
      for (std::int64_t block = begin; block < end; ++block)
        decoder.decode(block - first_blocks[i]);
    }
  };
  const std::int64_t tasks =
      std::min(divide_up(std::ssize(image.bytes()), 1 << 18), std::int64_t{4} * thread_count());
  parallel_blocks(first_blocks.back(), decode_blocks, divide_up(first_blocks.back(), tasks));
}

}  // namespace lithify
