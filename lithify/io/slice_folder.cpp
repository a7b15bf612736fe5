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

/// Such as -0.25. Only the other names tell whether its dash and its point mean that.
struct Number {
  std::string before{};  ///< The text since the last number.
  std::string whole{};
  std::string fraction{};
  bool has_dash = false;
  std::pair<double, double> order{};

  auto key() const { return std::tie(before, order); }
};

struct Slice {
  fs::path path;
  std::string pattern{};          ///< The name with "/" for each number.
  std::vector<Number> numbers{};  ///< The last has no digits, and holds the end of the name.
};

Slice parse_name(const fs::path& path) {
  const std::string name = path.stem().string();
  std::string_view rest = name;
  constexpr std::string_view digits = "0123456789";
  const auto take = [&](std::size_t count) {
    const std::string taken(rest.substr(0, count));
    rest.remove_prefix(taken.size());
    return taken;
  };
  Slice slice{path};
  while (rest.find_first_of(digits) != std::string_view::npos) {
    Number number{take(rest.find_first_of(digits)), take(rest.find_first_not_of(digits))};
    number.has_dash = number.before.ends_with('-');
    if (number.has_dash || number.before.ends_with('+')) number.before.pop_back();
    if (rest.starts_with('.') && rest.find_first_of(digits) == 1)
      number.fraction = take(rest.find_first_not_of(digits, 1)).substr(1);
    slice.pattern += number.before + '/';
    slice.numbers.push_back(number);
  }
  slice.numbers.push_back({std::string(rest) + lower_case_extension(path)});
  slice.pattern += slice.numbers.back().before;
  return slice;
}

/// For the numbers at one place in the names of a series. A dash is a minus if some lack it. A
/// point is decimal unless a counter follows it, as in 1.9 and 1.10.
void give_order(std::span<Number* const> numbers) {
  const bool is_signed = !std::ranges::all_of(numbers, &Number::has_dash);
  const auto digits = [](const Number* number) { return number->fraction.size(); };
  const auto [fewest, most] = std::ranges::minmax(numbers, {}, digits);
  const bool is_counter = digits(fewest) < digits(most) &&
                          std::ranges::any_of(
                              numbers,
                              [&](const Number* number) {
                                return digits(number) > 1 && number->fraction.ends_with('0');
                              });
  const auto value = [](const std::string& text) { return parse_number<double>(text).value_or(0); };
  for (Number* const number : numbers) {
    if (is_signed && number->has_dash) number->whole.insert(0, "-");
    number->order = is_counter ? std::pair(value(number->whole), value(number->fraction))
                               : std::pair(value(number->whole + '.' + number->fraction), 0.0);
  }
}

void sort_naturally(std::vector<Slice>& slices) {
  std::map<std::pair<std::string, std::size_t>, std::vector<Number*>> places;
  for (Slice& slice : slices) {
    for (std::size_t i = 0; i < slice.numbers.size(); ++i)
      places[{slice.pattern, i}].push_back(&slice.numbers[i]);
  }
  for (const auto& [place, numbers] : places) give_order(numbers);
  std::ranges::sort(slices, {}, &Slice::path);
  std::ranges::stable_sort(slices, [](const Slice& a, const Slice& b) {
    return std::ranges::lexicographical_compare(a.numbers, b.numbers, {}, &Number::key,
                                                &Number::key);
  });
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

using Series = std::vector<const Slice*>;

bool is_named_as_mask(const Slice& slice) {
  const std::string name = lower_case(slice.pattern);
  return std::ranges::any_of(
      split("mask label segm _seg seg_ binar thresh", ' '),
      [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

/// Whether two series seem to show the same slices twice, and not sections of two samples.
bool are_versions(const Series& first, const Series& second) {
  constexpr std::size_t many = 10;
  const Slice& a = *first.front();
  const Slice& b = *second.front();
  if (is_named_as_mask(a) != is_named_as_mask(b)) return true;
  const auto counter = [](const Slice* slice) { return slice->numbers.end()[-2].order; };
  std::set<std::pair<double, double>> counters;
  for (const Slice* slice : first) counters.insert(counter(slice));
  if (std::ranges::none_of(second, [&](const Slice* s) { return counters.contains(counter(s)); }))
    return false;
  const std::string one = a.pattern.substr(0, a.pattern.rfind('.'));
  const std::string other = b.pattern.substr(0, b.pattern.rfind('.'));
  const auto [from, other_from] = std::ranges::mismatch(one, other);
  const auto [to, other_to] = std::mismatch(one.rbegin(), std::reverse_iterator(from),
                                            other.rbegin(), std::reverse_iterator(other_from));
  const auto [shorter, longer] = std::minmax({to.base() - from, other_to.base() - other_from});
  // One letter tells samples apart. An addition to the name, or a word after the number, does not.
  if (shorter == 1 && longer == 1) return false;
  return shorter == 0 || std::find(from, one.end(), '/') == one.end() ||
         std::min(first.size(), second.size()) >= many;
}

void refuse_versions(const std::vector<Slice>& slices) {
  constexpr std::size_t most_compared = 32;
  std::map<std::string, Series> by_pattern;
  for (const Slice& slice : slices) by_pattern[slice.pattern].push_back(&slice);
  std::vector<Series> seen;
  for (const auto& [pattern, series] : by_pattern) {
    if (series.size() < 2 || series.front()->numbers.size() < 2) continue;
    for (const Series& other : seen) {
      if (!are_versions(other, series)) continue;
      throw InputError(
          "{} holds two series of images: {} like {} and {} like {}. Give each its own folder",
          series.front()->path.parent_path().string(), other.size(),
          other.front()->path.filename().string(), series.size(),
          series.front()->path.filename().string());
    }
    if (seen.size() < most_compared) seen.push_back(series);
  }
}

std::vector<Slice> choose_slices(std::vector<Slice> slices, std::vector<std::string>& notes) {
  std::map<std::string, std::size_t> pattern_counts;
  for (const Slice& slice : slices) ++pattern_counts[slice.pattern];
  sort_naturally(slices);

  const auto series =
      std::ranges::max_element(pattern_counts, {}, [](const auto& entry) { return entry.second; });
  std::vector<std::string> left_out;
  if (2 * series->second > slices.size()) {
    std::erase_if(slices, [&](const Slice& slice) {
      if (slice.pattern != series->first) left_out.push_back(slice.path.filename().string());
      return slice.pattern != series->first;
    });
  } else {
    refuse_versions(slices);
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
  const auto counter = std::ranges::mismatch(first.numbers, slices.back().numbers, {},
                                             &Number::order, &Number::order)
                           .in1;
  if (counter == first.numbers.end()) return {};
  const auto place = counter - first.numbers.begin();
  // Either side of a point may count, but not both.
  const auto is_constant = [&](std::string Number::* part) {
    return std::ranges::all_of(
        slices, [&](const Slice& slice) { return slice.numbers[place].*part == (*counter).*part; });
  };
  if (!is_constant(&Number::whole) && !is_constant(&Number::fraction)) return {};
  const auto part = is_constant(&Number::whole) ? &Number::fraction : &Number::whole;

  const auto number = [&](std::size_t z) {
    return parse_number<std::int64_t>(slices[z].numbers[place].*part).value_or(0);
  };
  std::int64_t step = std::numeric_limits<std::int64_t>::max();
  for (std::size_t z = 1; z < slices.size(); ++z) step = std::min(step, number(z) - number(z - 1));
  for (std::size_t z = 1; step > 0 && z < slices.size(); ++z) {
    if (number(z) - number(z - 1) > step) {
      return std::format("{:0{}}", number(z - 1) + step,
                         (slices[z - 1].numbers[place].*part).size());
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
