// A saturated pore has one value too, but the rock beside it does not start along a whole line.

#include "lithify/image/margins.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lithify/image/layer.h"

namespace lithify {
namespace {

constexpr std::int64_t least_margin = 2;
constexpr std::int64_t least_edge = 24;

/// A box as seen from one of its corners. Line 0 runs along a side, and the others further in.
struct Corner {
  const Shades* shades;
  Bounds box;
  bool is_low = false;
  bool is_right = false;
  bool has_columns = false;  ///< As its lines.

  std::int64_t lines() const { return (has_columns ? box.x : box.y).size(); }
  std::int64_t length() const { return (has_columns ? box.y : box.x).size(); }
  Corner turned() const { return {shades, box, is_low, is_right, !has_columns}; }

  double at(std::int64_t line, std::int64_t i) const {
    const std::int64_t y = has_columns ? i : line;
    const std::int64_t x = has_columns ? line : i;
    return shades->at(is_low ? box.y.end - 1 - y : box.y.begin + y,
                      is_right ? box.x.end - 1 - x : box.x.begin + x);
  }

  /// How far a line goes on in the value of the corner, up to `most`.
  std::int64_t reach(std::int64_t line, std::int64_t most) const {
    const double padding = at(0, 0);
    std::int64_t i = 0;
    while (i < most && at(line, i) == padding) ++i;
    return i;
  }

  std::int64_t flat_lines() const {
    std::int64_t line = 0;
    while (line < lines() && reach(line, length()) == length()) ++line;
    return line;
  }

  /// The sum of the differences from the value of the corner.
  double contrast(std::int64_t line, Range part) const {
    double sum = 0;
    for (std::int64_t i = part.begin; i < part.end; ++i) sum += std::abs(at(line, i) - at(0, 0));
    return sum;
  }

  /// Whether most of that part of a line is unlike the corner, and varies as only a picture does.
  bool shows_rock(std::int64_t line, Range part) const {
    std::int64_t unlike = 0;
    std::int64_t varying = 0;
    for (std::int64_t i = part.begin + 2; i < part.end; ++i) {
      if (at(line, i) != at(0, 0)) ++unlike;
      if (at(line, i) != at(line, i - 2)) ++varying;
    }
    return part.size() >= least_edge && unlike >= 0.6 * part.size() && varying >= 0.4 * part.size();
  }
};

/// Empty for a blank slice.
Bounds without_margins(const Shades& shades, bool is_gray) {
  const Bounds frame{{0, shades.shape().y}, {0, shades.shape().x}};
  // The top, the bottom, the left and the right.
  const std::array sides{Corner{&shades, frame}, Corner{&shades, frame, true},
                         Corner{&shades, frame, false, false, true},
                         Corner{&shades, frame, false, true, true}};
  std::array<std::int64_t, 4> flat{};
  std::ranges::transform(sides, flat.begin(), &Corner::flat_lines);
  if (flat[0] == frame.y.size()) return {};
  if (!is_gray) return frame;
  const auto margin = [&](std::size_t i) {
    const Corner& side = sides.at(i);
    const Range part = side.has_columns ? Range{flat[0], side.length() - flat[1]}
                                        : Range{flat[2], side.length() - flat[3]};
    return flat.at(i) >= least_margin && side.shows_rock(flat.at(i), part) ? flat.at(i) : 0;
  };
  return {{margin(0), frame.y.end - margin(1)}, {margin(2), frame.x.end - margin(3)}};
}

/// The largest rectangle of one value in a corner, if rock starts abruptly along both its edges.
Shape missing_tile(const Corner& corner) {
  constexpr std::int64_t blur = 3;
  Shape tile;
  std::int64_t width = corner.length();
  for (std::int64_t y = 0; y < corner.lines() && width >= least_edge; ++y) {
    width = corner.reach(y, width);
    if ((y + 1) * width > tile.size()) tile = {1, y + 1, width};
  }
  const auto is_cut = [](const Corner& side, std::int64_t line, Range part) {
    return line + blur < side.lines() && side.shows_rock(line, part) &&
           side.contrast(line, part) > 0.5 * side.contrast(line + blur, part);
  };
  const bool is_missing =
      is_cut(corner, tile.y, {0, tile.x}) && is_cut(corner.turned(), tile.x, {0, tile.y});
  return is_missing ? tile : Shape();
}

}  // namespace

std::vector<Run> runs_within_margins(const Shades& shades) {
  const bool is_gray = LayerView(shades, {}).is_gray();
  const Bounds box = without_margins(shades, is_gray);
  std::vector<Run> runs;
  for (auto y = static_cast<std::int32_t>(box.y.begin); y < box.y.end; ++y) {
    runs.push_back(
        {y, static_cast<std::int32_t>(box.x.begin), static_cast<std::int32_t>(box.x.end)});
  }
  for (int i = 0; is_gray && i < 4; ++i) {
    const Corner corner{&shades, box, i >= 2, i % 2 == 1};
    const Shape tile = missing_tile(corner);
    for (std::int64_t y = 0; y < tile.y; ++y) {
      Run& run = runs[corner.is_low ? box.y.size() - 1 - y : y];
      (corner.is_right ? run.end : run.begin) =
          static_cast<std::int32_t>(corner.is_right ? box.x.end - tile.x : box.x.begin + tile.x);
    }
  }
  std::erase_if(runs, [](const Run& run) { return run.size() <= 0; });
  return runs;
}

}  // namespace lithify
