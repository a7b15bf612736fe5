#include "lithify/image/segmentation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/text.h"
#include "lithify/image/outliers.h"
#include "lithify/image/threshold.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

using Labels = std::vector<ValueCount>;

double share(const ValueCount& label, const Image& image) {
  return static_cast<double>(label.count) / image.shape().size();
}

/// Such as "0 (45.2%), 255 (54.8%)".
std::string describe(const Labels& labels, const Image& image) {
  std::string text;
  for (const ValueCount& label : labels) {
    text += std::format("{}{:.10g} ({:.1f}%)", text.empty() ? "" : ", ", label.value,
                        100 * share(label, image));
  }
  return text;
}

Segmentation by_value(const Image& image, double value, std::string_view reason) {
  return {.pores = mask_between(image, value, value),
          .rule = std::format("value {:.10g}, {}", value, reason),
          .pore_value = value};
}

Segmentation by_threshold(const Image& image, double threshold, PoreShade shade,
                          std::string_view reason) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const bool is_dark = shade == PoreShade::dark;
  return {.pores = is_dark ? mask_between(image, -infinity, threshold)
                           : mask_between(image, std::nextafter(threshold, infinity), infinity),
          .rule = std::format("values {} {:.7g}, {}", is_dark ? "at or below" : "above", threshold,
                              reason),
          .threshold = threshold,
          .shade = shade};
}

Segmentation by_given_value(const Image& image, double value) {
  // The user types 0.1, and the image holds the float32 nearest to it.
  if (image.type() == DataType::float32) value = static_cast<float>(value);
  const Labels labels = count_values(image, most_labels);
  if (labels.size() > 1 && std::ranges::count(labels, value, &ValueCount::value) == 0) {
    throw InputError("--pore {:.7g} matches no voxel: the values are {}", value,
                     describe(labels, image));
  }
  return by_value(image, value, "as given");
}

Segmentation by_rarer_value(const Image& image, const Labels& labels) {
  const ValueCount rarer = std::ranges::min(labels, {}, &ValueCount::count);
  if (labels.size() > 2 || share(rarer, image) > largest_assumed_porosity) {
    throw InputError("cannot tell which of the values {} is pore. Say so with --pore VALUE",
                     describe(labels, image));
  }
  return by_value(image, rarer.value, "the rarer of the two");
}

void check_segmentable(const Image& image) {
  if (image.channels() != 1) {
    throw InputError(
        "the image has {} different channels. Choose the one that shows the pores with --channel",
        image.channels());
  }
  if (const std::int64_t count = count_undefined(image); count > 0) {
    throw InputError(
        "{} voxels are NaN or infinite, so neither pore nor solid. Leave them out with --region",
        count);
  }
}

}  // namespace

PorePhase parse_pore_phase(std::string_view text) {
  if (text == "dark") return PoreShade::dark;
  if (text == "bright") return PoreShade::bright;
  const auto value = parse_number<double>(text);
  if (!value || !std::isfinite(*value)) {
    throw InputError("--pore must be dark, bright or the value that pores have, not '{}'", text);
  }
  return *value;
}

Segmentation segment(const Image& image, const PoreRule& rule) {
  check_segmentable(image);
  const PorePhase phase = rule.pore.value_or(PoreShade::dark);
  if (const double* const value = std::get_if<double>(&phase)) {
    if (rule.threshold) throw InputError("with --threshold, --pore must be dark or bright");
    return by_given_value(image, *value);
  }
  const PoreShade shade = std::get<PoreShade>(phase);
  if (rule.threshold) {
    if (!std::isfinite(*rule.threshold)) throw InputError("the threshold must be a finite number");
    return by_threshold(image, *rule.threshold, shade, "as given");
  }
  if (image.type() == DataType::boolean && !rule.pore) {
    return {.pores = image, .rule = "True, as in any boolean array", .pore_value = 1};
  }

  const Labels labels = count_values(image, most_labels);
  if (labels.empty()) {
    const auto [usual, outliers] = clamp_outliers(image);
    const std::string apart =
        outliers > 0 ? std::format(" without {} extreme value(s)", outliers) : "";
    return by_threshold(image, otsu_threshold(usual), shade, "Otsu's threshold" + apart);
  }
  if (labels.size() == 1) {
    throw InputError("the image is blank: every voxel is {:.10g}", labels.front().value);
  }
  if (!rule.pore) return by_rarer_value(image, labels);
  return shade == PoreShade::dark ? by_value(image, labels.front().value, "the darkest")
                                  : by_value(image, labels.back().value, "the brightest");
}

}  // namespace lithify
