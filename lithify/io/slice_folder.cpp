#include "lithify/io/slice_folder.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <map>
#include <set>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/core/text.h"
#include "lithify/core/words.h"
#include "lithify/io/input_file.h"
#include "lithify/io/limits.h"
#include "lithify/io/output_file.h"
#include "lithify/io/raw.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

struct Slice {
  fs::path path;
  std::string pattern{};               ///< The name with "/" for each number.
  std::string sort_key{};              ///< The name with each number padded to one width.
  std::vector<std::string> numbers{};  ///< As written.
};

Slice parse_name(const fs::path& path) {
  constexpr std::string_view digits = "0123456789";
  const std::string name = path.stem().string() + lower_case_extension(path);
  Slice slice{path};
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t number = std::min(name.find_first_of(digits, start), name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, number), name.size());
    slice.pattern += name.substr(start, number - start);
    slice.sort_key += name.substr(start, number - start);
    if (number < end) {
      slice.numbers.push_back(name.substr(number, end - number));
      slice.pattern += '/';
      slice.sort_key += std::format("{:0>32}", slice.numbers.back());
    }
    start = end;
  }
  return slice;
}

/// The name counts too, so that an empty or damaged slice is an error and not a silent gap.
bool is_slice(const fs::path& path, const FileOptions& options) {
  const std::string extension = lower_case_extension(path);
  if (extension == ".raw") return !options.shape.empty();
  return is_one_of(extension, ".tif .tiff .png .jpg .jpeg .bmp .npy .mha .mhd .nrrd .nhdr .h5") ||
         is_image_file(path);
}

std::vector<Slice> list_images(const fs::path& folder, const FileOptions& options,
                               std::vector<std::string>& notes) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError("cannot read {}: {}", folder.string(), error.message());
  std::vector<Slice> images;
  std::set<std::string> others;
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || entry.is_directory(error)) continue;
    if (is_slice(entry.path(), options)) {
      images.push_back(parse_name(entry.path()));
    } else {
      others.insert(name);
    }
    if (std::ssize(images) + std::ssize(others) > limits::pages) {
      throw InputError("{} holds more than the limit of {} files", folder.string(), limits::pages);
    }
  }
  if (images.empty()) {
    throw InputError("{} holds no images. If its slices are .raw files, give --shape Y,X",
                     folder.string());
  }
  if (!others.empty()) {
    notes.push_back(
        std::format("files that are not images are left out: {}", comma_list(others, 3)));
  }
  return images;
}

std::vector<Slice> choose_slices(std::vector<Slice> slices, std::vector<std::string>& notes) {
  std::map<std::string, std::size_t> pattern_counts;
  for (const Slice& slice : slices) ++pattern_counts[slice.pattern];
  std::ranges::sort(slices, {},
                    [](const Slice& slice) { return std::tie(slice.sort_key, slice.path); });

  const auto series =
      std::ranges::max_element(pattern_counts, {}, [](const auto& entry) { return entry.second; });
  std::vector<std::string> left_out;
  if (2 * series->second > slices.size()) {
    std::erase_if(slices, [&](const Slice& slice) {
      if (slice.pattern != series->first) left_out.push_back(slice.path.filename().string());
      return slice.pattern != series->first;
    });
  }
  if (!left_out.empty()) {
    notes.push_back(std::format("images that are not named like the slices are left out: {}",
                                comma_list(left_out, 3)));
  }
  return slices;
}

std::string first_missing_number(const std::vector<Slice>& slices) {
  const Slice& first = slices.front();
  const auto in_series = [&](const Slice& slice) { return slice.pattern == first.pattern; };
  if (!std::ranges::all_of(slices, in_series)) return {};
  const auto counter = std::ranges::mismatch(first.numbers, slices.back().numbers).in1;
  if (counter == first.numbers.end()) return {};

  const auto number = [&](std::size_t z) {
    return parse_number<std::int64_t>(slices[z].numbers[counter - first.numbers.begin()])
        .value_or(0);
  };
  std::int64_t step = std::numeric_limits<std::int64_t>::max();
  for (std::size_t z = 1; z < slices.size(); ++z) step = std::min(step, number(z) - number(z - 1));
  for (std::size_t z = 1; step > 0 && z < slices.size(); ++z) {
    if (number(z) - number(z - 1) > step) {
      return std::format("{:0{}}", number(z - 1) + step, counter->size());
    }
  }
  return {};
}

std::string describe(const OpenImage& file) {
  const ImageSource& image = file.source;
  return std::format("{} of {} with {} channels{}", to_string(image.shape()),
                     to_string(image.type()), image.channels(),
                     file.palette.empty() ? "" : " and a palette");
}

void require_alike(const OpenImage& first, const std::string& first_name, const OpenImage& slice,
                   const std::string& name) {
  if (describe(slice) != describe(first)) {
    throw InputError("the slices of a folder must be alike, but {} is {} and {} is {}", first_name,
                     describe(first), name, describe(slice));
  }
  if (slice.source.layout().voxel_size != first.source.layout().voxel_size ||
      slice.data_bar_rows != first.data_bar_rows) {
    throw InputError("{} and {} differ in pixel size or data bar, so they are not one stack",
                     first_name, name);
  }
}

bool palettes_differ(const std::vector<fs::path>& slices, const Palette& first) {
  if (first.empty()) return false;
  std::atomic<bool> differ = false;
  parallel_for(std::ssize(slices), [&](std::int64_t z) {
    if (!differ && open_image(slices[z]).palette != first) differ = true;
  });
  return differ;
}

}  // namespace

OpenImage open_slice_folder(const fs::path& folder, const FileOptions& options) {
  std::vector<std::string> notes;
  const std::vector<Slice> slices = choose_slices(list_images(folder, options, notes), notes);
  std::vector<fs::path> paths(slices.size());
  std::ranges::transform(slices, paths.begin(), &Slice::path);
  const std::string first_name = paths.front().string();
  const OpenImage first = open_image(first_name, options);
  if (first.source.shape().z != 1) {
    throw InputError("{} is itself a stack. Give its name, or a folder of 2D images", first_name);
  }
  // A blank slice cannot tell its byte order, so all take one.
  FileOptions alike = options;
  if (first.format == "raw") {
    alike.byte_order = raw_byte_order(InputFile(paths[paths.size() / 2]), options, notes);
  }

  // Indices into different palettes cannot be compared, but their colours can.
  const bool needs_colours = palettes_differ(paths, first.palette);
  const auto values_of = [needs_colours](const OpenImage& slice) {
    if (!needs_colours) return slice.source;
    return slice.source.map([palette = slice.palette](const Image& indices) {
      return look_up_colours(indices.viewed_as(DataType::uint8), palette);
    });
  };
  const auto shared_paths = std::make_shared<const std::vector<fs::path>>(paths);
  const auto fill = [=](Range range, Image& image) {
    parallel_for(range.size(), [&](std::int64_t i) {
      const fs::path& path = (*shared_paths)[range.begin + i];
      const OpenImage slice = open_image(path, alike);
      require_alike(first, first_name, slice, path.string());
      const Image values = values_of(slice).read_all();
      std::ranges::copy(values.bytes(), image.slice(i).bytes().begin());
    });
  };
  ImageLayout layout = values_of(first).layout();
  layout.shape.z = std::ssize(slices);
  OpenImage stack = first;
  stack.source = file_source(std::make_shared<const InputFile>(first_name), layout, fill);
  stack.data_files = paths;
  if (needs_colours) stack.palette.clear();
  stack.format = std::format("folder of {} slices", first.format);
  stack.missing_slice = first_missing_number(slices);
  if (first.format == "raw") stack.notes.clear();
  stack.notes.insert(stack.notes.end(), notes.begin(), notes.end());
  return stack;
}

}  // namespace lithify
