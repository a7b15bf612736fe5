#include "lithify/cluster/naming.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <initializer_list>
#include <utility>

#include "lithify/cluster/column_roles.h"
#include "lithify/core/median.h"
#include "lithify/core/words.h"

namespace lithify {
namespace {

constexpr std::int64_t sample_rows = 255;

using Limit = std::pair<double, std::string_view>;

/// The word of the first limit that the value is below, or else `last`.
std::string word_for(double value, std::initializer_list<Limit> limits, std::string_view last) {
  const auto* found = std::ranges::find_if(limits, [&](const Limit& l) { return value < l.first; });
  return std::string(found == limits.end() ? last : found->second);
}

struct Comparative {
  std::string_view attribute;
  std::string_view less;
  std::string_view more;
};

constexpr auto comparatives = std::to_array<Comparative>({
    {"area", "smaller", "larger"},
    {"axis_ratio", "stubbier", "more slender"},
    {"solidity", "more concave", "more convex"},
    {"convexity", "rougher", "smoother"},
    {"hole_fraction", "fewer inclusions", "more inclusions"},
});

/// The words, those with the largest standing of either sign first.
Texts by_strength(std::vector<std::pair<double, std::string>> words) {
  std::ranges::stable_sort(words, std::greater(), [](const auto& w) { return std::abs(w.first); });
  Texts sorted;
  for (auto& [standing, word] : words) sorted.push_back(std::move(word));
  return sorted;
}

}  // namespace

Namer::Namer(const Points& raw, const Scaling& scaling, const Members& members, std::int64_t root)
    : raw_(&raw), scaling_(&scaling), members_(&members), root_(root) {
  const auto area = std::ranges::find_if(scaling, is_area, &AttributeScale::name);
  if (area != scaling.end()) area_ = area - scaling.begin();
}

std::string Namer::name(std::int64_t node) {
  std::string plain = node == root_ ? "all pores" : description(node);
  if (take(plain, node)) return plain;
  Texts words = comparisons(node, taken_.at(plain));
  words.resize(std::min<std::size_t>(words.size(), 2));
  for (const std::string& word : words) {
    if (std::string name = std::format("{} ({})", plain, word); take(name, node)) return name;
  }
  return take_numbered(plain, node);
}

std::string Namer::name_group(std::int64_t node) {
  return take_numbered(description(node) + " group", node);
}

std::string Namer::take_numbered(const std::string& stem, std::int64_t node) {
  std::string name = stem;
  for (std::int64_t number = 2; !take(name, node); ++number)
    name = std::format("{} {}", stem, number);
  return name;
}

Numbers Namer::sampled_values(std::int64_t node, std::int64_t column) const {
  Numbers values;
  for (const std::int64_t i : members_->sample(node, sample_rows)) {
    values.push_back((*raw_)[i][column]);
  }
  return values;
}

double Namer::median(std::int64_t node, std::int64_t column) const {
  Numbers values = sampled_values(node, column);
  return median_of(values);
}

double Namer::standing(std::int64_t node, std::int64_t among, std::int64_t column) const {
  const double own = median(node, column);
  const Numbers others = sampled_values(among, column);
  const auto below = std::ranges::count_if(others, [&](double x) { return x < own; });
  const auto above = std::ranges::count_if(others, [&](double x) { return x > own; });
  return static_cast<double>(below - above) / static_cast<double>(2 * others.size());
}

std::optional<std::int64_t> Namer::column_named(std::string_view name) const {
  const auto found = std::ranges::find(*scaling_, name, &AttributeScale::name);
  if (found == scaling_->end()) return std::nullopt;
  return found - scaling_->begin();
}

std::string Namer::description(std::int64_t node) const {
  Texts words = shape_words(node);
  if (words.empty()) words = extreme_attributes(node);
  if (area_) {
    const double rank = 0.5 + standing(node, root_, *area_);
    words.insert(
        words.begin(),
        word_for(rank, {{0.15, "tiny"}, {0.45, "small"}, {0.72, "medium"}, {0.95, "large"}},
                 "very large"));
  }
  std::erase(words, "");
  return words.empty() ? "average" : comma_list(words);
}

Texts Namer::shape_words(std::int64_t node) const {
  const auto axis_ratio = column_named("axis_ratio");
  const auto solidity = column_named("solidity");
  const auto convexity = column_named("convexity");
  if (!axis_ratio || !solidity || !convexity) return {};
  const double length = median(node, *axis_ratio);
  const std::string form = word_for(length, {{2.2, ""}, {4.5, "elongated"}}, "crack-like");
  const std::string outline =
      word_for(median(node, *convexity), {{0.62, "branching"}, {0.88, "ragged"}}, "");
  if (!form.empty() || !outline.empty()) return {form, outline};
  if (median(node, *solidity) < 0.76) return {"irregular"};
  return {word_for(length, {{1.45, "round"}}, "compact")};
}

Texts Namer::extreme_attributes(std::int64_t node) const {
  constexpr double notable = 0.15;
  std::vector<std::pair<double, std::string>> words;
  for (std::int64_t column = 0; column < raw_->dimensions; ++column) {
    const std::string& name = (*scaling_)[column].name;
    if (area_ && measures_size(name)) continue;
    const double offset = standing(node, root_, column);
    if (std::abs(offset) > notable)
      words.emplace_back(offset, (offset < 0 ? "low " : "high ") + name);
  }
  Texts strongest = by_strength(std::move(words));
  strongest.resize(std::min<std::size_t>(strongest.size(), 2));
  return strongest;
}

Texts Namer::comparisons(std::int64_t node, std::int64_t other) const {
  const bool own_attributes = !shape_words(node).empty();
  std::vector<std::pair<double, std::string>> words;
  for (std::int64_t column = 0; column < raw_->dimensions; ++column) {
    const std::string& name = (*scaling_)[column].name;
    const auto* known =
        std::ranges::find(comparatives, column == area_ ? "area" : name, &Comparative::attribute);
    if (own_attributes && known == comparatives.end()) continue;
    const double offset = standing(node, other, column);
    if (offset == 0) continue;
    if (known == comparatives.end()) {
      words.emplace_back(offset, (offset < 0 ? "lower " : "higher ") + name);
    } else {
      words.emplace_back(offset, offset < 0 ? known->less : known->more);
    }
  }
  return by_strength(std::move(words));
}

}  // namespace lithify
