// A bar starts with a flat row that the row above does not lead up to, and goes on in one shade.
// So may a layer of rock. What tells them apart is that a bar is drawn: it holds a line of text, or
// it has a scale bar with a label or with none of the picture's noise.

#include "lithify/image/data_bar.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "lithify/core/median.h"
#include "lithify/image/components.h"
#include "lithify/image/shades.h"

namespace lithify {
namespace {

using Values = std::vector<double>;

constexpr double tallest_bar = 0.35;  // Of the image.
constexpr std::int64_t least_rows = 7;
constexpr std::int64_t rows_below = 2;  // Of the picture, which may show under a bar drawn over it.
constexpr std::size_t most_tries = 12;

/// Some pixels of a row, each from its own stretch.
template <class Pixels>
Values sample_row(const Pixels& shades, std::int64_t y, std::int64_t count) {
  const std::int64_t width = shades.shape().x;
  Values values(std::min(count, width));
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const double value = shades.at(y, (2 * i + 1) * width / (2 * std::ssize(values)));
    values[i] = std::isfinite(value) ? value : 0;
  }
  return values;
}

double share_near(const Values& values, double shade, double tolerance) {
  const auto is_near = [&](double value) { return std::abs(value - shade) <= tolerance; };
  return static_cast<double>(std::ranges::count_if(values, is_near)) / std::ssize(values);
}

/// Whether the row is flat and the one above is not like it. JPEG needs a tolerance.
bool starts_band(const Shades& shades, std::int64_t y, double range) {
  Values row = sample_row(shades, y, 24);
  if (share_near(row, median_of(row), 0.1 * range) < 0.7) return false;
  row = sample_row(shades, y, 256);
  const double shade = median_of(row);
  Values above = sample_row(shades, y - 1, 256);
  const double before = median_of(above);
  const bool is_gradient = before != shade && std::abs(before - shade) <= 0.03 * range &&
                           share_near(above, before, 0) >= 0.5;
  if (is_gradient) return false;
  return std::ranges::any_of(std::array{0.0, 0.02, 0.05, 0.1}, [&](double tolerance) {
    const double flat = share_near(row, shade, tolerance * range);
    const double step = flat - share_near(above, shade, tolerance * range);
    return (flat >= 0.88 && step >= 0.4) || (flat == 1 && step >= 0.08);
  });
}

/// Whether the row is flat but for a few steps between panels, and the one above is far from it.
bool starts_panels(const Shades& shades, std::int64_t y, double range) {
  constexpr std::int64_t most_steps = 3;
  const auto steps = [&](std::int64_t row, std::int64_t count) {
    const Values values = sample_row(shades, row, count);
    std::int64_t found = 0;
    for (std::size_t i = 1; i < values.size(); ++i)
      found += std::abs(values[i] - values[i - 1]) > 0.02 * range ? 1 : 0;
    return found;
  };
  return steps(y, 24) <= most_steps && steps(y, 256) <= most_steps &&
         steps(y - 1, 256) > 4 * most_steps;
}

/// The rows of a possible bar.
class Band {
 public:
  Band(const Shades& shades, std::int64_t top) : shades_(&shades), top_(top) {}

  /// Less its first row and a steady change downwards, which takes panels and gradients away.
  Band levelled() const {
    Band band = *this;
    band.drift_ = 0;
    Values last = sample_row(band, shape().y - 1, 64);
    band.drift_ = median_of(last) / (shape().y - 1);
    return band;
  }

  Shape shape() const { return {1, shades_->shape().y - rows_below - top_, shades_->shape().x}; }

  double at(std::int64_t y, std::int64_t x) const {
    return shades_->at(top_ + y, x) - (drift_ ? shades_->at(top_, x) + *drift_ * y : 0);
  }

 private:
  const Shades* shades_;
  std::int64_t top_;
  std::optional<double> drift_;
};

/// What most of a band consists of.
struct Paper {
  double shade = 0;
  double exact = 0;     ///< The share of the band that has just that shade.
  double contrast = 0;  ///< With the ink.
  bool has_lines = false;
};

std::optional<Paper> find_paper(const Band& band, double range) {
  std::vector<Values> rows;
  Values all;
  for (std::int64_t y = 0; y < band.shape().y; ++y) {
    rows.push_back(sample_row(band, y, 64));
    all.insert(all.end(), rows.back().begin(), rows.back().end());
  }
  const double shade = median_of(all);
  const double tolerance = 0.1 * range;
  // Lines of a frame are the only rows without paper.
  const auto lines = std::ranges::count_if(
      rows, [&](const Values& row) { return share_near(row, shade, tolerance) < 0.25; });
  if (share_near(all, shade, tolerance) < 0.55 || lines > std::max(3L, band.shape().y / 8))
    return std::nullopt;
  const auto [darkest, brightest] = std::ranges::minmax(all);
  return Paper{shade, share_near(all, shade, 0), std::max(brightest - shade, shade - darkest),
               lines > 0};
}

/// The share of the picture that has the bar's shade, which is large where a detector saturates.
double share_above(const Shades& shades, std::int64_t top, double shade) {
  Values values;
  for (std::int64_t y = 0; y < top; y += divide_up(top, 32))
    std::ranges::copy(sample_row(shades, y, 64), std::back_inserter(values));
  return share_near(values, shade, 0);
}

Components find_marks(const Band& band, const Paper& paper, double range) {
  // Ink may be faint on clean paper, as that of an 8-bit bar under a 16-bit picture is.
  if (paper.contrast == 0 || (paper.contrast < 0.25 * range && paper.exact < 0.7)) return {};
  const Shape shape = band.shape();
  Mask ink = make_mask(shape);
  const std::span<std::uint8_t> pixels = ink.values<std::uint8_t>();
  for (std::int64_t y = 0; y < shape.y; ++y) {
    for (std::int64_t x = 0; x < shape.x; ++x)
      pixels[y * shape.x + x] =
          std::abs(band.at(y, x) - paper.shade) > 0.4 * paper.contrast ? 1 : 0;
  }
  return find_components(ink);
}

/// A letter has several thin strokes side by side, where a pore has one. Small ones may be joined.
bool is_letter(Component mark, std::int64_t most_joined = 1) {
  const auto [y, x] = bounds_of(mark);
  return y.begin > 0 && y.size() >= 5 && 4 * std::ssize(mark) >= 5 * y.size() &&
         2 * area_of(mark) <= y.size() * std::ssize(mark) && x.size() <= 3 * most_joined * y.size();
}

/// Letters of several shapes that stand on one line and are equally tall.
bool has_text(const Components& marks) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::multiset<std::int64_t>> areas_by_line;
  for (std::int64_t i = 0; i < marks.size(); ++i) {
    const Range y = bounds_of(marks[i]).y;
    if (is_letter(marks[i])) areas_by_line[{y.begin, y.end}].insert(area_of(marks[i]));
  }
  return std::ranges::any_of(areas_by_line, [](const auto& line) {
    const auto& areas = line.second;
    return areas.size() >= 4 && std::set(areas.begin(), areas.end()).size() >= 3;
  });
}

/// Such as "1 mm": letters that share their top or their foot, with about four strokes in all.
bool has_label(const Components& marks) {
  std::map<std::int64_t, double> tops;
  std::map<std::int64_t, double> feet;
  for (std::int64_t i = 0; i < marks.size(); ++i) {
    const Range y = bounds_of(marks[i]).y;
    if (!is_letter(marks[i], 2) || y.end == marks.shape.y) continue;
    const double strokes = 1.0 * std::ssize(marks[i]) / y.size();
    tops[y.begin] += strokes;
    feet[y.end] += strokes;
    if (std::max(tops[y.begin], feet[y.end]) >= 3.5) return true;
  }
  return false;
}

/// A long mark with a straight line along all of it.
bool has_scale_bar(const Components& marks) {
  for (std::int64_t i = 0; i < marks.size(); ++i) {
    const auto [y, x] = bounds_of(marks[i]);
    const auto is_line = [&](const Run& run) { return run.size() >= 0.95 * x.size(); };
    const bool is_slim = x.size() >= 5 * y.size() || 2 * area_of(marks[i]) < x.size() * y.size();
    const bool is_long = x.size() >= std::max({2 * y.size(), marks.shape.x / 40, 16L});
    if (is_slim && is_long && std::ranges::any_of(marks[i], is_line)) return true;
  }
  return false;
}

bool has_writing(const Components& marks) {
  return has_text(marks) || (has_scale_bar(marks) && has_label(marks));
}

bool is_plain_bar(const Shades& shades, std::int64_t top, double range) {
  const Band band(shades, top);
  const std::optional<Paper> paper = find_paper(band, range);
  if (!paper) return false;
  const double like_paper = share_above(shades, top, paper->shade);
  const bool is_drawn = paper->exact >= 0.25 && is_noisy(shades, top);
  if (is_drawn && paper->exact >= 0.99 && like_paper < 0.05) return true;
  if (like_paper > 0.9 && !paper->has_lines) return false;
  const Components marks = find_marks(band, *paper, range);
  return has_writing(marks) || (is_drawn && has_scale_bar(marks));
}

bool is_shaded_bar(const Shades& shades, std::int64_t top, double range) {
  if (share_above(shades, top, shades.at(top, 0)) > 0.9) return false;
  const Band band = Band(shades, top).levelled();
  const std::optional<Paper> paper = find_paper(band, range);
  return paper && has_writing(find_marks(band, *paper, range));
}

}  // namespace

std::int64_t find_data_bar(const Image& slice) {
  const Shades shades(slice);
  const std::int64_t height = shades.shape().y;
  const std::int64_t highest = height - static_cast<std::int64_t>(tallest_bar * height);
  if (height - highest < least_rows || shades.shape().x < 32) return 0;
  if (std::isnan(shades.at(height - 1, 0))) return 0;  // Padding.
  Values some;
  for (std::int64_t y = highest; y < height; y += divide_up(height - highest, 64))
    std::ranges::copy(sample_row(shades, y, 64), std::back_inserter(some));
  const auto [darkest, brightest] = std::ranges::minmax(some);
  const double range = brightest - darkest;
  // The lowest rows are tried, so that a layered picture does not use the tries up.
  std::vector<std::int64_t> tops;
  for (std::int64_t y = height - least_rows; y >= highest && tops.size() < most_tries; --y) {
    if (starts_band(shades, y, range) || starts_panels(shades, y, range)) tops.push_back(y);
  }
  std::ranges::reverse(tops);
  const auto top = std::ranges::find_if(tops, [&](std::int64_t y) {
    return (starts_band(shades, y, range) && is_plain_bar(shades, y, range)) ||
           is_shaded_bar(shades, y, range);
  });
  return top == tops.end() ? 0 : height - *top;
}

}  // namespace lithify
