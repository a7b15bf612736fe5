#include "lithify/io/text_header.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/io/limits.h"
#include "lithify/io/stored_array.h"

namespace lithify {
namespace {

/// Far more than any field has.
constexpr std::size_t most_words = 4096;

}  // namespace

std::optional<std::string> LineReader::next() {
  std::size_t end = text_.find('\n', used_);
  while (end == std::string::npos && start_ + std::ssize(text_) < file_->size()) {
    const std::int64_t held = std::ssize(text_);
    if (held >= limits::header_bytes) {
      throw InputError("{} has a header beyond the limit of {} bytes", file_->name(),
                       limits::header_bytes);
    }
    const std::int64_t left = file_->size() - start_ - held;
    text_ += file_->read_text(start_ + held, std::min(left, std::max<std::int64_t>(held, 4096)));
    end = text_.find('\n', held);
  }
  if (used_ == text_.size()) return std::nullopt;
  if (++lines_ > limits::pages) {
    throw InputError("{} has a header beyond the limit of {} lines", file_->name(), limits::pages);
  }
  const std::string_view line = std::string_view(text_).substr(used_, end - used_);
  used_ = std::min(used_ + line.size() + 1, text_.size());
  return std::string(trim(line));
}

std::vector<std::string> LineReader::rest() {
  std::vector<std::string> lines;
  while (const auto line = next()) {
    if (!line->empty()) lines.push_back(*line);
  }
  return lines;
}

std::vector<std::string> split_words(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> words;
  for (std::string word; words.size() < most_words && stream >> word;) words.push_back(word);
  return words;
}

std::string HeaderFields::key(std::string_view name) {
  std::string key = lower_case(trim(name));
  std::erase(key, ' ');
  return key;
}

const std::string& HeaderFields::text(std::string_view name) const {
  static const std::string absent;
  const auto entry = values_.find(key(name));
  return entry == values_.end() ? absent : entry->second;
}

std::int64_t HeaderFields::count(std::string_view name, std::int64_t otherwise,
                                 std::int64_t least) const {
  if (text(name).empty()) return otherwise;
  const auto number = parse_number<std::int64_t>(text(name));
  if (!number || *number < least || *number > limits::values) refuse(name);
  return *number;
}

void HeaderFields::refuse(std::string_view name) const {
  if (text(name).empty()) file_->refuse_as_damaged(std::format("its header has no '{}'", name));
  throw InputError("{} cannot be read: its '{}' is '{:.80}'", file_->name(), name, text(name));
}

VoxelSize stated_voxel_size(const std::vector<StatedEdge>& edges, std::vector<std::string>& notes) {
  std::array<std::optional<double>, 3> known;
  std::vector<double> lengths;
  bool is_lost = false;
  for (std::size_t axis = 0; axis < std::min(edges.size(), known.size()); ++axis) {
    const auto& [length, unit] = edges[axis];
    const double micrometres = std::abs(length) * micrometres_per(unit).value_or(0);
    // Rounded, so that 0.0021 mm is 2.1 um.
    if (std::isnormal(micrometres))
      known[axis] = parse_number<double>(std::format("{:.14g}", micrometres));
    is_lost = is_lost || (!known[axis] && std::isnormal(length) && length != 1);
    lengths.push_back(length);
  }
  if (is_lost) {
    notes.push_back(std::format("its spacing of {} (x first) has no known unit. Give --voxel-size",
                                join_numbers(lengths, ", ")));
  }
  return {.z = known[2], .y = known[1], .x = known[0]};
}

AxesFromX::AxesFromX(const ImageLayout& layout)
    : lengths{layout.shape.x, layout.shape.y}, edges{layout.voxel_size.x, layout.voxel_size.y} {
  if (layout.shape.z == 1 && !layout.voxel_size.z) return;
  lengths.push_back(layout.shape.z);
  edges.push_back(layout.voxel_size.z);
}

}  // namespace lithify
