#include "lithify/io/tiff_reader.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <tuple>

#include "lithify/core/error.h"
#include "lithify/io/instruments/sidecar.h"
#include "lithify/io/limits.h"
#include "lithify/io/tiff_metadata.h"
#include "lithify/io/tiff_page.h"

namespace lithify {
namespace {

using Pages = std::vector<TiffPage>;
using Notes = std::vector<std::string>;

/// libtiff takes a directory that is cut off within its link to the next one for the last.
void require_whole_directory(const TiffHandle& tiff, std::int64_t offset) {
  const bool is_big = TIFFIsBigTIFF(tiff.get()) != 0;
  std::string count = tiff.file().read_text(offset, is_big ? 8 : 2);
  if (TIFFIsBigEndian(tiff.get()) != 0) std::ranges::reverse(count);
  std::uint16_t entries = 0;
  std::memcpy(&entries, count.data(), sizeof(entries));
  tiff.file().require_bytes(offset, is_big ? 16 + 20 * entries : 6 + 12 * entries);
}

/// From the current page, `first`, to the last.
Pages list_pages(const TiffHandle& tiff, const TiffPage& first) {
  const InputFile& file = tiff.file();
  Pages pages{first};
  std::int64_t strips = 0;
  while (TIFFLastDirectory(tiff.get()) == 0) {
    if (std::ssize(pages) == limits::pages) {
      throw InputError("{} has more than the limit of {} pages", file.name(), limits::pages);
    }
    tiff.require(TIFFReadDirectory(tiff.get()) != 0);
    // Directories that all shared one long list of strips would take hours to go through.
    strips += TIFFIsTiled(tiff.get()) != 0 ? TIFFNumberOfTiles(tiff.get())
                                           : TIFFNumberOfStrips(tiff.get());
    if (strips > file.size()) file.refuse_as_damaged("it has more strips than bytes");
    pages.push_back(describe_current_page(tiff));
  }
  require_whole_directory(tiff, pages.back().offset);
  return pages;
}

/// Of a plain page, and of the pages that follow it without a gap.
TiffPage following_page(TiffPage first, std::int64_t number) {
  const std::uint64_t start = first.plain_offset.value_or(0);
  first.plain_offset = start + static_cast<std::uint64_t>(number) * first.format.bytes();
  return first;
}

/// From 4 GB, ImageJ describes only the first plane, and the others follow it. Zero for other
/// files.
std::int64_t count_undescribed_planes(const TiffHandle& tiff, const TiffPage& first) {
  if (is_ome(tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION))) return 0;
  const std::int64_t planes = read_stack_tags(tiff, first.format, 1).planes;
  const auto start = static_cast<double>(first.plain_offset.value_or(0));
  const double end = start + static_cast<double>(planes) * first.format.bytes();
  const auto size = static_cast<double>(tiff.file().size());
  if (TIFFLastDirectory(tiff.get()) == 0) {
    // A link to a further directory cannot reach past such planes, so it has overflowed.
    const bool is_too_far =
        TIFFIsBigTIFF(tiff.get()) == 0 && end > std::numeric_limits<std::uint32_t>::max();
    return is_too_far && end <= size ? planes : 0;
  }
  require_whole_directory(tiff, first.offset);
  // Other programs keep the stack's description when they save one slice of it.
  const bool is_one_slice =
      (first.offset > start && first.offset < end) || start + first.format.bytes() == size;
  return is_one_slice ? 0 : planes;
}

/// Parsing every directory takes as long as reading a plain stack, so three stand for all if their
/// pages lie where those of a stack without gaps would. Zero for other files.
std::int64_t count_gapless_pages(const InputFile& file, const TiffPage& first) {
  const TiffHandle tiff(file);
  const auto is_in_place = [&](std::int64_t number) {
    if (TIFFSetDirectory(tiff.get(), number) == 0) return false;
    const TiffPage page = describe_current_page(tiff);
    return page.format == first.format && page.is_preview == first.is_preview &&
           page.plain_offset == following_page(first, number).plain_offset;
  };
  if (!is_in_place(1)) return 0;
  const std::int64_t count = TIFFNumberOfDirectories(tiff.get());
  if (count > limits::pages || !is_in_place(count - 1) || TIFFLastDirectory(tiff.get()) == 0)
    return 0;
  require_whole_directory(tiff, TIFFCurrentDirOffset(tiff.get()));
  return count;
}

/// A page for each directory, or for each plane of a stack that has only one.
Pages find_pages(const TiffHandle& tiff) {
  const TiffPage first = describe_current_page(tiff);
  std::int64_t count = first.plain_offset ? count_undescribed_planes(tiff, first) : 0;
  if (count < 2 && first.plain_offset && TIFFLastDirectory(tiff.get()) == 0) {
    count = count_gapless_pages(tiff.file(), first);
  }
  if (count < 2) return list_pages(tiff, first);
  tiff.file().require_bytes(first.plain_offset.value_or(0),
                            static_cast<double>(count) * first.format.bytes());
  Pages pages;
  for (std::int64_t i = 0; i < count; ++i) pages.push_back(following_page(first, i));
  return pages;
}

/// Leaves out previews, and keeps the pages of the format that has the most pixels.
void keep_main_pages(Pages& pages, Notes& notes) {
  if (!std::ranges::all_of(pages, &TiffPage::is_preview)) {
    std::erase_if(pages, [](const TiffPage& page) { return page.is_preview; });
  }
  std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t, int>, double> pixels;
  const auto pixels_like = [&](const TiffPage& page) -> double& {
    const PageFormat& format = page.format;
    return pixels[{format.height, format.width, format.samples, format.stored.bits}];
  };
  for (const TiffPage& page : pages) pixels_like(page) += page.format.height * page.format.width;
  const PageFormat main = std::ranges::max_element(pages, {}, pixels_like)->format;
  const std::size_t count = pages.size();
  if (std::erase_if(pages, [&](const TiffPage& page) { return page.format != main; }) > 0) {
    notes.push_back(std::format("its pages differ in size or type; {} of the {} are left out",
                                count - pages.size(), count));
  }
}

/// The page of each plane of the image, with the channel varying fastest.
struct Stack {
  Pages pages;
  StackDescription description;
};

Stack find_stack(const TiffHandle& tiff, Notes& notes) {
  const Pages all = find_pages(tiff);
  Stack stack{all, {}};
  Notes left_out;
  keep_main_pages(stack.pages, left_out);
  // OME describes the whole file on its first page, even if that is a preview.
  tiff.go_to(all.front().offset);
  if (!is_ome(tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION))) tiff.go_to(stack.pages.front().offset);
  StackDescription& description = stack.description;
  description = read_stack_tags(tiff, stack.pages.front().format, std::ssize(all));
  if (!description.pages.empty() && std::ranges::max(description.pages) < std::ssize(all)) {
    stack.pages.clear();
    for (const std::int64_t page : description.pages) stack.pages.push_back(all[page]);
    const auto differs = [&](const TiffPage& page) { return page.format != stack.pages[0].format; };
    if (std::ranges::any_of(stack.pages, differs)) {
      tiff.file().refuse_as_damaged("the planes of its image differ in size or type");
    }
    return stack;
  }
  notes = left_out;
  // Other programs keep the description when they add or remove pages.
  if (description.planes != std::ssize(stack.pages)) {
    if (description.planes > 1) {
      notes.push_back(std::format("its description counts {} pages, but it has {}",
                                  description.planes, stack.pages.size()));
    }
    description.channels = 1;
  }
  return stack;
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

void note_colours(const TiffHandle& tiff, const ImageLayout& layout, const PageFormat& format,
                  Notes& notes) {
  if (format.becomes_rgb) {
    notes.emplace_back("its colours are stored as CMYK, YCbCr, Lab or the like, and read as RGB");
  } else if (layout.shape.z == 1 && (format.samples == 3 || format.samples == 4) &&
             tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    // tifffile saves a stack of 3 or 4 slices so, unless told otherwise.
    notes.push_back(std::format(
        "its {} planes are marked as the colours of one picture. If they are slices, save them "
        "with photometric='minisblack', or as .npy",
        format.samples));
  }
}

}  // namespace

OpenImage open_tiff(const SharedFile& file) {
  OpenImage result;
  const TiffHandle tiff(*file);
  Stack stack = find_stack(tiff, result.notes);
  const StackDescription& description = stack.description;
  const PageFormat format = stack.pages.front().format;
  tiff.go_to(stack.pages.front().offset);
  check_decodable(tiff, format);
  const auto type = container_type(format.unpacked());
  if (!type) {
    throw InputError("{} holds {}-bit numbers of a kind that cannot be read. Save it as float32",
                     file->name(), format.stored.bits);
  }
  for (const TiffPage& page : stack.pages) {
    tiff.require(page.blocks > 0);
    if (page.plain_offset) {
      file->require_bytes(*page.plain_offset, format.bytes());
    }
  }

  const std::int64_t per_slice = description.channels;
  const ImageLayout layout{
      .shape = {std::ssize(stack.pages) / per_slice, format.height, format.width},
      .channels = format.samples * per_slice,
      .type = *type,
      .voxel_size = description.voxel_size};
  const auto pages = std::make_shared<const Pages>(std::move(stack.pages));
  const auto fill = [file, pages, per_slice](Range slices, Image& image) {
    decode_pages(*file,
                 std::span(*pages).subspan(slices.begin * per_slice, slices.size() * per_slice),
                 image);
  };
  const bool is_bitmap = format.stored == StoredType{NumberKind::unsigned_integer, 1};
  result.source = file_source(file, layout, fill).map([file, format, is_bitmap](const Image& slab) {
    return is_bitmap ? slab.viewed_as(DataType::boolean)
                     : values_from_container(slab, format.unpacked(), file->name());
  });
  file->require_credible_expansion(format.bytes());
  result.is_bitmap = is_bitmap;
  result.is_marked_as_mask = description.is_boolean && result.source.type() == DataType::uint8;
  if (layout.channels == 1 && layout.type == DataType::uint8) {
    result.palette = read_palette(tiff, format.stored.bits);
  }
  result.has_alpha = !format.becomes_rgb && has_alpha(tiff);
  std::ranges::copy(description.notes, std::back_inserter(result.notes));
  note_colours(tiff, layout, format, result.notes);
  add_scan(result, read_microscope_tags(tiff, layout.shape));
  return result;
}

}  // namespace lithify
