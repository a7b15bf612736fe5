#include "lithify/io/slice_folder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <map>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/core/text.h"
#include "lithify/io/input_file.h"
#include "lithify/io/output_file.h"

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
bool is_slice(const fs::path& path) {
  constexpr auto extensions =
      std::to_array<std::string_view>({".tif", ".tiff", ".png", ".jpg", ".jpeg", ".npy"});
  if (path.filename().string().starts_with('.') || fs::is_directory(path)) return false;
  return std::ranges::count(extensions, lower_case_extension(path)) > 0 || is_image_file(path);
}

std::vector<Slice> list_slices(const fs::path& folder, std::vector<std::string>& left_out) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError("cannot read {}: {}", folder.string(), error.message());
  std::vector<Slice> slices;
  std::map<std::string, std::size_t> pattern_counts;
  for (const fs::path& path : entries) {
    if (!is_slice(path)) continue;
    slices.push_back(parse_name(path));
    ++pattern_counts[slices.back().pattern];
  }
  if (slices.empty())
    throw InputError("{} holds no TIFF, PNG, JPEG or .npy images", folder.string());
  std::ranges::sort(slices, {},
                    [](const Slice& slice) { return std::tie(slice.sort_key, slice.path); });

  const auto series =
      std::ranges::max_element(pattern_counts, {}, [](const auto& entry) { return entry.second; });
  if (2 * series->second > slices.size()) {
    std::erase_if(slices, [&](const Slice& slice) {
      if (slice.pattern != series->first) left_out.push_back(slice.path.filename().string());
      return slice.pattern != series->first;
    });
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

std::string describe(const ImageFile& file) {
  const Image& image = file.image;
  return std::format("{} of {} with {} channels{}", to_string(image.shape()),
                     to_string(image.type()), image.channels(),
                     file.palette.empty() ? "" : " and a palette");
}

ImageFile read_slice(const fs::path& path, const ImageFile& first, const std::string& first_name) {
  ImageFile slice = read_image(path);
  if (describe(slice) != describe(first)) {
    throw InputError("the slices of a folder must be alike, but {} is {} and {} is {}", first_name,
                     describe(first), path.string(), describe(slice));
  }
  if (slice.image.voxel_size() != first.image.voxel_size() ||
      slice.data_bar_rows != first.data_bar_rows) {
    throw InputError("{} and {} differ in pixel size or data bar, so they are not one stack",
                     first_name, path.string());
  }
  return slice;
}

bool palettes_differ(const std::vector<Slice>& slices, const Palette& first) {
  if (first.empty()) return false;
  std::atomic<bool> differ = false;
  parallel_for(std::ssize(slices), [&](std::int64_t z) {
    if (!differ && open_image(slices[z].path).palette != first) differ = true;
  });
  return differ;
}

}  // namespace

OpenImage open_slice_folder(const fs::path& folder) {
  std::vector<std::string> left_out;
  const std::vector<Slice> slices = list_slices(folder, left_out);
  const std::string first_name = slices.front().path.string();
  if (open_image(first_name).source.shape().z != 1) {
    throw InputError("{} is itself a stack. Give its name, or a folder of 2D images", first_name);
  }
  const ImageFile first = read_image(first_name);

  // Indices into different palettes cannot be compared, but their colours can.
  const bool needs_colours = palettes_differ(slices, first.palette);
  const auto values_of = [needs_colours](const ImageFile& slice) {
    return needs_colours ? look_up_colours(slice.image.viewed_as(DataType::uint8), slice.palette)
                         : slice.image;
  };
  const auto fill = [=](Range range, Image& image) {
    parallel_for(range.size(), [&](std::int64_t i) {
      const Image values = values_of(read_slice(slices[range.begin + i].path, first, first_name));
      std::ranges::copy(values.bytes(), image.slice(i).bytes().begin());
    });
  };
  ImageLayout layout = values_of(first).layout();
  layout.shape.z = std::ssize(slices);
  OpenImage stack{first, file_source(std::make_shared<const InputFile>(first_name), layout, fill)};
  if (needs_colours) stack.palette.clear();

  stack.format = std::format("folder of {} slices", first.format);
  stack.missing_slice = first_missing_number(slices);
  if (!left_out.empty()) {
    stack.notes.push_back(
        std::format("{} of its images, such as {}, are not named like the slices and are left out",
                    left_out.size(), left_out.front()));
  }
  return stack;
}

}  // namespace lithify
