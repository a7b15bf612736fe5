#include "lithify/io/tiff_reader.h"

#include <algorithm>
#include <cstring>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/io/tiff_metadata.h"
#include "lithify/io/tiff_page.h"

namespace lithify {
namespace {

/// libtiff takes a directory that is cut off within its link to the next one for the last.
void require_whole_directory(const TiffHandle& tiff, std::int64_t offset) {
  const bool is_big = TIFFIsBigTIFF(tiff.get()) != 0;
  std::string count = tiff.file().read_text(offset, is_big ? 8 : 2);
  if (TIFFIsBigEndian(tiff.get()) != 0) std::ranges::reverse(count);
  std::uint16_t entries = 0;
  std::memcpy(&entries, count.data(), sizeof(entries));
  tiff.file().require_bytes(offset, is_big ? 16 + 20 * entries : 6 + 12 * entries);
}

std::vector<TiffPage> list_pages(const TiffHandle& tiff, std::vector<std::string>& notes) {
  std::vector<TiffPage> pages{describe_current_page(tiff)};
  while (TIFFLastDirectory(tiff.get()) == 0) {
    tiff.require(TIFFReadDirectory(tiff.get()) != 0);
    pages.push_back(describe_current_page(tiff));
  }
  require_whole_directory(tiff, pages.back().offset);
  if (!std::ranges::all_of(pages, &TiffPage::is_preview)) {
    std::erase_if(pages, [](const TiffPage& page) { return page.is_preview; });
  }
  const PageFormat largest = std::ranges::max(pages, {}, [](const TiffPage& page) {
                               return static_cast<double>(page.format.height) * page.format.width;
                             }).format;
  const std::size_t count = pages.size();
  if (std::erase_if(pages, [&](const TiffPage& page) { return page.format != largest; }) > 0) {
    notes.push_back(std::format("its pages differ in size or type; {} of the {} are left out",
                                count - pages.size(), count));
  }
  tiff.require(std::ranges::all_of(pages, [](const TiffPage& page) { return page.blocks > 0; }));
  return pages;
}

Palette read_palette(const TiffHandle& tiff, int bits) {
  std::array<const std::uint16_t*, 3> map{};
  if (tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE || bits > 8 ||
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) == 0) {
    return {};
  }
  Palette palette(std::size_t{1} << bits);
  // Entries should have 16 bits, but some programs write 8.
  const bool is_wide = std::ranges::any_of(map, [&](const std::uint16_t* entries) {
    return std::ranges::max(std::span(entries, palette.size())) > 255;
  });
  for (std::size_t i = 0; i < palette.size(); ++i) {
    for (int c = 0; c < 3; ++c) palette[i][c] = map[c][i] >> (is_wide ? 8 : 0);
  }
  return palette;
}

bool has_alpha(const TiffHandle& tiff) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && kinds[count - 1] != EXTRASAMPLE_UNSPECIFIED &&
         count < tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
}

/// The bytes of each slice of `planes` are `per_slice` planes, one after another.
Image interleave_channels(const Image& planes, std::int64_t per_slice) {
  const ImageLayout& layout = planes.layout();
  Image image(layout);
  const std::int64_t pixel_bytes = layout.channels / per_slice * bytes_per_value(layout.type);
  parallel_for(layout.shape.z, [&](std::int64_t z) {
    const std::byte* source = planes.slice(z).bytes().data();
    std::byte* const slice = image.slice(z).bytes().data();
    for (std::int64_t plane = 0; plane < per_slice; ++plane) {
      for (std::int64_t i = 0; i < layout.shape.slice_size(); ++i, source += pixel_bytes) {
        std::memcpy(slice + (i * per_slice + plane) * pixel_bytes, source, pixel_bytes);
      }
    }
  });
  return image;
}

/// From 4 GB, ImageJ describes only the first plane, and the others follow it without a gap.
ImageSource undescribed_planes(const SharedFile& file, const TiffHandle& tiff,
                               const ImageLayout& layout, std::int64_t planes_per_slice) {
  const std::endian order =
      TIFFIsBigEndian(tiff.get()) != 0 ? std::endian::big : std::endian::little;
  const ImageSource planes = plain_source(file, TIFFGetStrileOffset(tiff.get(), 0), layout, order);
  return planes_per_slice == 1 ? planes : planes.map([planes_per_slice](const Image& slab) {
    return interleave_channels(slab, planes_per_slice);
  });
}

ImageSource decoded_pages(const SharedFile& file, const std::vector<TiffPage>& pages,
                          const ImageLayout& layout) {
  const std::int64_t per_slice = std::ssize(pages) / layout.shape.z;
  return file_source(file, layout, [file, pages, per_slice](Range slices, Image& image) {
    decode_pages(*file,
                 std::span(pages).subspan(slices.begin * per_slice, slices.size() * per_slice),
                 image);
  });
}

bool is_stored_plainly(const TiffHandle& tiff, const PageFormat& format, DataType type) {
  return tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
         TIFFIsTiled(tiff.get()) == 0 && format.stored == stored_type(type) &&
         (format.samples == 1 ||
          tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG);
}

}  // namespace

OpenImage open_tiff(const SharedFile& file) {
  OpenImage result;
  const TiffHandle tiff(*file);
  const std::vector<TiffPage> pages = list_pages(tiff, result.notes);
  tiff.require(TIFFSetSubDirectory(tiff.get(), pages.front().offset) != 0);
  const PageFormat& format = pages.front().format;
  const auto type = container_type(format.stored);
  if (!type) {
    throw InputError("{} holds {}-bit numbers of a kind that cannot be read. Save it as float32",
                     file->name(), format.stored.bits);
  }

  TiffMetadata metadata = read_tiff_metadata(tiff);
  const bool is_one_directory =
      pages.size() == 1 && metadata.planes > 1 && is_stored_plainly(tiff, format, *type);
  const std::int64_t planes = is_one_directory ? metadata.planes : std::ssize(pages);
  // Other programs keep ImageJ's description when they add or remove pages.
  if (metadata.planes > 1 && metadata.planes != planes) {
    result.notes.push_back(
        std::format("its description counts {} pages, but it has {}", metadata.planes, planes));
  }
  if (metadata.planes != planes || planes % metadata.channels != 0) metadata.channels = 1;

  const ImageLayout layout{.shape = {planes / metadata.channels, format.height, format.width},
                           .channels = format.samples * metadata.channels,
                           .type = *type,
                           .voxel_size = metadata.voxel_size};
  const ImageSource containers = is_one_directory
                                     ? undescribed_planes(file, tiff, layout, metadata.channels)
                                     : decoded_pages(file, pages, layout);
  result.is_bitmap = format.stored.bits == 1;
  result.source = containers.map([file, stored = format.stored](const Image& slab) {
    return stored.bits == 1 ? slab.viewed_as(DataType::boolean)
                            : values_from_container(slab, stored, file->name());
  });
  result.is_marked_as_mask = metadata.is_boolean && result.source.type() == DataType::uint8;
  result.data_bar_rows = metadata.data_bar_rows;
  if (layout.channels == 1 && layout.type == DataType::uint8) {
    result.palette = read_palette(tiff, format.stored.bits);
  }
  result.has_alpha = has_alpha(tiff);
  result.notes.insert(result.notes.end(), metadata.notes.begin(), metadata.notes.end());
  return result;
}

}  // namespace lithify
