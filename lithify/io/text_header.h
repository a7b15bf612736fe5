#pragma once

// What the text headers of NRRD, MetaImage and VTK have in common.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/core/text.h"
#include "lithify/io/input_file.h"

namespace lithify {

/// Reads lines that binary data may follow. Refuses the file once they exceed the limits.
class LineReader {
 public:
  explicit LineReader(const InputFile& file, std::int64_t start = 0)
      : file_(&file), start_(start) {}

  /// Without the blanks at its ends. Empty at the end of the file.
  std::optional<std::string> next();

  /// All further lines that are not blank.
  std::vector<std::string> rest();

  /// Of the next line in the file.
  std::int64_t offset() const { return start_ + static_cast<std::int64_t>(used_); }

 private:
  const InputFile* file_;
  std::int64_t start_;
  std::string text_;
  std::size_t used_ = 0;
  std::int64_t lines_ = 0;
};

/// The words between blanks.
std::vector<std::string> split_words(std::string_view text);

/// The values of a header by name, which is matched without regard to case and blanks.
class HeaderFields {
 public:
  explicit HeaderFields(const InputFile& file) : file_(&file) {}

  void set(std::string_view name, std::string_view value) { values_[key(name)] = trim(value); }

  /// Empty if absent.
  const std::string& text(std::string_view name) const;

  /// Empty if absent. Refuses the file unless all the words are numbers.
  template <class Number>
  std::vector<Number> numbers(std::string_view name) const {
    std::vector<Number> numbers;
    for (const std::string& word : split_words(text(name))) {
      const auto number = parse_number<Number>(word);
      if (!number) refuse(name);
      numbers.push_back(*number);
    }
    return numbers;
  }

  /// One whole number of at least `least`.
  std::int64_t count(std::string_view name, std::int64_t otherwise, std::int64_t least) const;

  /// Refuses the file because the field is missing or cannot be used.
  [[noreturn]] void refuse(std::string_view name) const;

 private:
  static std::string key(std::string_view name);

  const InputFile* file_;
  std::map<std::string, std::string> values_;
};

/// A voxel's edge as a header states it.
struct StatedEdge {
  double length = 1;
  std::string unit{};
};

/// From the edges along x, y and any z. A note names lengths that are lost for want of a unit.
VoxelSize stated_voxel_size(const std::vector<StatedEdge>& edges, std::vector<std::string>& notes);

/// The lengths and edges along x, y and z, or only x and y if z would say nothing.
struct AxesFromX {
  explicit AxesFromX(const ImageLayout& layout);

  std::vector<std::int64_t> lengths;
  std::vector<std::optional<double>> edges;
};

}  // namespace lithify
