// A bar starts with a flat row that the row above does not lead up to, and goes on in one shade.
// So may a layer of rock. What tells them apart is that a bar is drawn: it holds a line of text, or
// it has a scale bar and none of the picture's noise.

#include "lithify/image/data_bar.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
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
Values sample_row(const Shades& shades, std::int64_t y, std::int64_t count) {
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
  const Values above = sample_row(shades, y - 1, 256);
  return std::ranges::any_of(std::array{0.0, 0.02, 0.05, 0.1}, [&](double tolerance) {
    const double flat = share_near(row, shade, tolerance * range);
    const double step = flat - share_near(above, shade, tolerance * range);
    return (flat >= 0.88 && step >= 0.4) || (flat == 1 && step >= 0.08);
  });
}

struct Picture {
  bool is_noisy = false;  ///< Most neighbours differ.
  double paper = 0;  ///< The share of the bar's shade, which is large where a detector saturates.
};

Picture describe_picture(const Shades& shades, std::int64_t rows, double paper) {
  std::int64_t all = 0;
  std::int64_t differing = 0;
  std::int64_t like_paper = 0;
  for (std::int64_t y = 0; y < rows; y += divide_up(rows, 32)) {
    for (std::int64_t x = 2; x < shades.shape().x; x += divide_up(shades.shape().x, 64), ++all) {
      if (shades.at(y, x) != shades.at(y, x - 2)) ++differing;
      if (shades.at(y, x) == paper) ++like_paper;
    }
  }
  return {2 * differing > all, 1.0 * like_paper / all};
}

/// Marks of thin strokes and of several shapes that stand on one line and are equally tall.
bool has_text(const Components& marks) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::multiset<std::int64_t>> areas_by_line;
  for (std::int64_t i = 0; i < marks.size(); ++i) {
    const auto [y, x] = bounds_of(marks[i]);
    const std::int64_t area = area_of(marks[i]);
    // A letter has several strokes side by side, where a pore has one.
    const bool is_letter = y.size() >= 5 && 4 * std::ssize(marks[i]) >= 5 * y.size() &&
                           2 * area <= y.size() * std::ssize(marks[i]) && x.size() <= 3 * y.size();
    if (is_letter && y.begin > 0) areas_by_line[{y.begin, y.end}].insert(area);
  }
  return std::ranges::any_of(areas_by_line, [](const auto& line) {
    const auto& areas = line.second;
    return areas.size() >= 4 && std::set(areas.begin(), areas.end()).size() >= 3;
  });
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

bool is_bar(const Shades& shades, std::int64_t top, double range) {
  const Shape band{1, shades.shape().y - rows_below - top, shades.shape().x};
  std::vector<Values> rows;
  Values all;
  for (std::int64_t y = 0; y < band.y; ++y) {
    rows.push_back(sample_row(shades, top + y, 64));
    all.insert(all.end(), rows.back().begin(), rows.back().end());
  }
  const double paper = median_of(all);
  const double tolerance = 0.1 * range;
  // Lines of a frame are the only rows without paper.
  const auto lines = std::ranges::count_if(
      rows, [&](const Values& row) { return share_near(row, paper, tolerance) < 0.25; });
  if (share_near(all, paper, tolerance) < 0.55 || lines > std::max(3L, band.y / 8)) return false;

  const double exactly_paper = share_near(all, paper, 0);
  const Picture picture = describe_picture(shades, top, paper);
  const bool is_drawn = exactly_paper >= 0.25 && picture.is_noisy;
  if (is_drawn && exactly_paper >= 0.99 && picture.paper < 0.05) return true;
  if (picture.paper > 0.9 && lines == 0) return false;
  const auto [darkest, brightest] = std::ranges::minmax(all);
  const double contrast = std::max(brightest - paper, paper - darkest);
  if (contrast < 0.25 * range) return false;
  Mask ink = make_mask(band);
  const std::span<std::uint8_t> pixels = ink.values<std::uint8_t>();
  for (std::int64_t y = 0; y < band.y; ++y) {
    for (std::int64_t x = 0; x < band.x; ++x)
      pixels[y * band.x + x] = std::abs(shades.at(top + y, x) - paper) > 0.4 * contrast ? 1 : 0;
  }
  const Components marks = find_components(ink);
  return has_text(marks) || (is_drawn && has_scale_bar(marks));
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
    if (starts_band(shades, y, range)) tops.push_back(y);
  }
  std::ranges::reverse(tops);
  const auto top =
      std::ranges::find_if(tops, [&](std::int64_t y) { return is_bar(shades, y, range); });
  return top == tops.end() ? 0 : height - *top;
}

}  // namespace lithify
