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

double share(const ValueCount& label, const ImageSource& image) {
  return static_cast<double>(label.count) / image.shape().size();
}

/// Such as "0 (45.2%), 255 (54.8%)".
std::string describe(const Labels& labels, const ImageSource& image) {
  std::string text;
  for (const ValueCount& label : labels) {
    text += std::format("{}{:.10g} ({:.1f}%)", text.empty() ? "" : ", ", label.value,
                        100 * share(label, image));
  }
  return text;
}

PoreValues by_value(double value, std::string_view reason, const Labels& labels) {
  return {.rule = std::format("value {:.10g}, {}", value, reason),
          .pore_value = value,
          .labels = labels};
}

PoreValues by_threshold(double threshold, PoreShade shade, std::string_view reason) {
  const std::string_view side = shade == PoreShade::dark ? "at or below" : "above";
  return {.rule = std::format("values {} {:.7g}, {}", side, threshold, reason),
          .threshold = threshold,
          .shade = shade};
}

PoreValues by_otsu(ImageSource image, PoreShade shade, const Monitor& monitor) {
  std::string reason = "Otsu's threshold";
  if (const auto clamp = outlier_clamp(image, monitor)) {
    std::int64_t outliers = 0;
    image.for_each_slab(
        monitor, "Counting extreme values",
        [&](const Image& slab, std::int64_t /*z*/) { outliers += clamp(slab).changed; });
    reason += std::format(" without {} extreme value(s)", outliers);
    image = image.map([clamp](const Image& slab) { return clamp(slab).image; }).held_if_small();
  }
  return by_threshold(otsu_threshold(image, monitor), shade, reason);
}

PoreValues by_given_value(const ImageSource& image, double value, const Monitor& monitor) {
  // The user types 0.1, and the image holds the float32 nearest to it.
  if (image.type() == DataType::float32) value = static_cast<float>(value);
  const Labels labels = count_values(image, most_labels, monitor);
  if (labels.size() > 1 && std::ranges::count(labels, value, &ValueCount::value) == 0) {
    throw InputError("--pore {:.7g} matches no voxel: the values are {}", value,
                     describe(labels, image));
  }
  return by_value(value, "as given", labels);
}

PoreValues by_rarer_value(const ImageSource& image, const Labels& labels) {
  const ValueCount rarer = std::ranges::min(labels, {}, &ValueCount::count);
  if (labels.size() > 2 || share(rarer, image) > largest_assumed_porosity) {
    throw InputError("cannot tell which of the values {} is pore. Say so with --pore VALUE",
                     describe(labels, image));
  }
  return by_value(rarer.value, "the rarer of the two", labels);
}

void check_segmentable(const ImageSource& image, const Monitor& monitor) {
  if (image.channels() != 1) {
    throw InputError(
        "the image has {} different channels. Choose the one that shows the pores with --channel",
        image.channels());
  }
  if (const std::int64_t count = count_undefined(image, monitor); count > 0) {
    throw InputError(
        "{} voxels are NaN or infinite, so neither pore nor solid. Leave them out with --region "
        "or --mask",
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

PoreValues choose_pore_values(const ImageSource& image, const PoreRule& rule,
                              const Monitor& monitor) {
  check_segmentable(image, monitor);
  const PorePhase phase = rule.pore.value_or(PoreShade::dark);
  if (const double* const value = std::get_if<double>(&phase)) {
    if (rule.threshold) throw InputError("with --threshold, --pore must be dark or bright");
    return by_given_value(image, *value, monitor);
  }
  const PoreShade shade = std::get<PoreShade>(phase);
  if (rule.threshold) {
    if (!std::isfinite(*rule.threshold)) throw InputError("the threshold must be a finite number");
    PoreValues values = by_threshold(*rule.threshold, shade, "as given");
    values.labels = count_values(image, most_labels, monitor);
    return values;
  }
  if (image.type() == DataType::boolean && !rule.pore) {
    return {.rule = "True, as in any boolean array", .pore_value = 1};
  }

  const Labels labels = count_values(image, most_labels, monitor);
  if (labels.empty()) return by_otsu(image, shade, monitor);
  if (labels.size() == 1) {
    throw InputError("the image is blank: every voxel is {:.10g}", labels.front().value);
  }
  if (!rule.pore) return by_rarer_value(image, labels);
  return shade == PoreShade::dark ? by_value(labels.front().value, "the darkest", labels)
                                  : by_value(labels.back().value, "the brightest", labels);
}

Mask mark_pores(const Image& image, const PoreValues& values) {
  if (image.type() == DataType::boolean && values.pore_value == 1) return image;
  if (values.pore_value) return mask_between(image, *values.pore_value, *values.pore_value);
  if (!values.threshold) throw std::logic_error("pores need a value or a threshold");
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return values.shade == PoreShade::dark
             ? mask_between(image, -infinity, *values.threshold)
             : mask_between(image, std::nextafter(*values.threshold, infinity), infinity);
}

Segmentation segment(const Image& image, const PoreRule& rule) {
  const PoreValues values = choose_pore_values(image, rule);
  return {values, mark_pores(image, values)};
}

}  // namespace lithify
