// A plug may lie in a gap, in a sleeve, in air, in padding. These layers are peeled off from the
// outside in, for as long as each ends in a rim with rock inside.

#include "lithify/image/plug.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>
#include <vector>

#include "lithify/core/median.h"
#include "lithify/image/multi_otsu.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

using Values = std::vector<double>;

constexpr int most_layers = 5;

bool is_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

struct Padding {
  double value = 0;
  std::int64_t corners = 0;
};

/// The value that fills most corners of the frame.
Padding find_padding(const Shades& shades) {
  Values corners;
  for (const std::int64_t y : {0L, shades.shape().y - 2}) {
    for (const std::int64_t x : {0L, shades.shape().x - 2}) {
      const double value = shades.at(y, x);
      if (is_same(value, shades.at(y, x + 1)) && is_same(value, shades.at(y + 1, x)))
        corners.push_back(value);
    }
  }
  Padding best;
  for (const double value : corners) {
    const auto count = std::ranges::count_if(corners, [&](double x) { return is_same(x, value); });
    if (count > best.corners || std::isnan(value)) best = {value, count};
    if (std::isnan(value)) break;
  }
  return best;
}

/// Whether the layer's value lies only to the left and right of a content that has several others.
bool is_only_outside(const LayerView& view) {
  double row = -1;
  std::int64_t pending = 0;
  std::int64_t within = 0;
  Values content;
  std::int64_t all = 0;
  for_grid(view.shape(), 64, [&](Point point) {
    ++all;
    if (!view.is_content(point)) {
      ++pending;
      return;
    }
    if (point.y == row) within += pending;
    row = point.y;
    pending = 0;
    content.push_back(view.shade(point).value_or(0));
  });
  const std::int64_t count = std::ssize(content);
  return 25 * count >= all && 100 * count <= 99 * all && 500 * within <= count &&
         std::ranges::min(content) < std::ranges::max(content);
}

/// The shades along the edge of the field, or in the corners of the frame.
Values outermost_shades(const LayerView& view, bool smoothed) {
  Values values;
  const auto add = [&](Point point) {
    const auto value = smoothed ? view.smooth_shade(point) : view.shade(point);
    if (value) values.push_back(*value);
    return value.has_value();
  };
  const Point middle{(view.shape().y - 1) / 2.0, (view.shape().x - 1) / 2.0};
  if (const auto& bound = view.layer().field.bound) {
    for (int i = 0; i < 64; ++i) add(bound->at(i * std::numbers::pi / 32, -1.5));
    return values;
  }
  for (const double y : {-middle.y, middle.y}) {
    for (const double x : {-middle.x, middle.x}) {
      const double steps = std::max(middle.y, middle.x);
      for (auto i = static_cast<std::int64_t>(steps); i > 0; --i) {
        if (add({middle.y + y * i / steps, middle.x + x * i / steps})) break;
      }
    }
  }
  return values;
}

/// What the outermost part of a field may consist of, the likeliest first.
std::vector<Layer> possible_layers(const Shades& shades, const Field& field) {
  const LayerView view(shades, {field});
  const bool is_gray = view.is_gray();
  Values edge = outermost_shades(view, is_gray);
  if (edge.empty()) return {};
  if (!is_gray) {
    // The frame's corners have been tried as padding.
    if (!field.bound && !field.padding) return {};
    return {{.field = field, .level = median_of(edge)}};
  }
  Values values;
  for_grid(shades.shape(), 32, [&](Point point) {
    if (const auto value = view.smooth_shade(point)) values.push_back(*value);
  });
  // A sleeve or a dense mineral can take the cut between two classes for itself.
  Values levels = multi_otsu_thresholds(values, 2);
  std::ranges::copy(multi_otsu_thresholds(values, 3), std::back_inserter(levels));
  std::vector<Layer> layers;
  for (const double level : levels) {
    const auto is_dark = [&](double value) { return value <= level; };
    const auto bright = std::ranges::partition(values, is_dark);
    const std::span dark(values.begin(), bright.begin());
    if (dark.empty() || bright.empty()) continue;
    const double contrast = median_of(bright) - median_of(dark);
    const bool has_dark_edge = 2 * std::ranges::count_if(edge, is_dark) >= std::ssize(edge);
    layers.push_back(
        {field, has_dark_edge ? Layer::Kind::dark : Layer::Kind::bright, level, contrast});
  }
  return layers;
}

struct Texture {
  double usual = 0;
  double noise = 0;
  std::int64_t features = 0;  ///< Pores and grains that neither meet the rim nor hold its centre.
};

/// The components after the first that do not hold the centre.
std::int64_t count_features(const Mask& mask, Point centre, std::int64_t least_area) {
  const auto holds = [](Range range, double at) {
    return range.begin - 1 <= at && at <= range.end;
  };
  const Components parts = find_components(mask);
  std::int64_t count = 0;
  for (std::int64_t i = 1; i < parts.size(); ++i) {
    const auto [y, x] = bounds_of(parts[i]);
    if (area_of(parts[i]) >= least_area && !(holds(y, centre.y) && holds(x, centre.x))) ++count;
  }
  return count;
}

Texture texture_inside(const Shades& shades, const Rim& rim) {
  constexpr std::int64_t side = 192;
  Field field = rim.inner_field();
  if (field.bound) field.bound = field.bound->grown(-2);
  const LayerView view(shades, {field});
  Values values;
  Values steps;
  Point centre;
  for_grid(shades.shape(), 48, [&](Point point) {
    const auto here = view.shade(point);
    const auto near = view.shade({point.y, point.x + 2});
    if (!here || !near) return;
    values.push_back(*here);
    steps.push_back(std::abs(*here - *near));
    centre = {centre.y + point.y, centre.x + point.x};
  });
  if (values.empty()) return {};
  const double usual = median_of(values);
  Texture texture{.usual = usual, .noise = median_of(steps)};
  const bool is_gray = std::set(values.begin(), values.end()).size() > most_labels;
  const auto [darkest, brightest] = std::ranges::minmax(values);
  const double contrast = rim.layer.kind == Layer::Kind::one_value
                              ? std::abs(usual - rim.layer.level)
                              : rim.layer.contrast;
  const double halfway = std::max(usual - darkest, brightest - usual) / 2;
  const double tolerance =
      is_gray ? std::max(2 * texture.noise, std::clamp(halfway, 0.1 * contrast, 0.4 * contrast))
              : 0;

  // The outside is set in both masks, so whatever meets it joins their first component.
  const std::int64_t step = divide_up(std::max(shades.shape().y, shades.shape().x), side);
  const Shape grid{1, shades.shape().y / step + 3, shades.shape().x / step + 3};
  std::array masks{make_mask(grid), make_mask(grid)};
  for (std::int64_t i = 0; i < grid.size(); ++i) {
    const auto [y, x] = std::div(i, grid.x);
    const Point point{(y - 1.0) * step, (x - 1.0) * step};
    const auto value = is_gray ? view.smooth_shade(point) : view.shade(point);
    const bool is_usual = value && std::abs(*value - usual) <= tolerance;
    masks[0].values<std::uint8_t>()[i] = is_usual ? 0 : 1;
    masks[1].values<std::uint8_t>()[i] = is_usual || !value ? 1 : 0;
  }
  const Point middle{centre.y / std::ssize(values) / step + 1,
                     centre.x / std::ssize(values) / step + 1};
  const std::int64_t least_area = is_gray ? divide_up(3, step) : 1;
  for (const Mask& mask : masks) texture.features += count_features(mask, middle, least_area);
  return texture;
}

bool shows_rock(const Shades& shades, const Rim& rim) {
  return texture_inside(shades, rim).features >= 2;
}

std::optional<Plug> inside_padding(const Shades& shades) {
  const auto [value, corners] = find_padding(shades);
  const Layer layer{.level = value};
  if (std::isnan(value)) return Plug{{layer}, true};
  if (corners < 2) return std::nullopt;
  const LayerView view(shades, layer);
  std::optional<Rim> rim = find_round_rim(view);
  const bool is_round = rim.has_value();
  if ((is_round || corners >= 3) && is_only_outside(view)) rim = Rim{layer};
  // Some of the rock may be clipped to the padding's value.
  if (!rim && corners >= 3 && view.is_gray() && has_convex_outline(view)) rim = Rim{layer};
  if (!rim) return std::nullopt;
  const Texture texture = texture_inside(shades, *rim);
  // Only an instrument puts noise in a bright disc and none round it.
  const bool is_tight_core = is_round && !rim->circle && texture.noise > 0 && value < texture.usual;
  return Plug{*rim, texture.features >= 2 || is_tight_core};
}

std::optional<Plug> peel(const Shades& shades, const Field& field) {
  std::optional<Plug> bare;
  for (const Layer& layer : possible_layers(shades, field)) {
    const std::optional<Rim> rim = find_round_rim({shades, layer});
    if (rim && shows_rock(shades, *rim)) return Plug{*rim, true};
    if (rim && !bare) bare = Plug{*rim};
  }
  return bare;
}

}  // namespace

std::optional<Plug> find_plug(const Shades& shades) {
  if (std::min(shades.shape().y, shades.shape().x) < 4) return std::nullopt;
  std::optional<Plug> plug = inside_padding(shades);
  for (int i = 0; i < most_layers; ++i) {
    const std::optional<Plug> inner = peel(shades, plug ? plug->rim.inner_field() : Field());
    if (!inner || (plug && !inner->shows_rock)) break;
    plug = inner;
  }
  return plug;
}

std::optional<Plug> follow_plug(const Shades& shades, const Plug& nearby) {
  const Layer& layer = nearby.rim.layer;
  const std::optional<Circle>& circle = nearby.rim.circle;
  if (!circle && is_same(find_padding(shades).value, layer.level)) return Plug{nearby.rim};
  const std::optional<Rim> rim = circle ? find_round_rim({shades, layer}) : std::nullopt;
  if (circle && rim && rim->circle && std::abs(rim->circle->radius / circle->radius - 1) < 0.02 &&
      std::abs(rim->fill - nearby.rim.fill) < 0.1) {
    return Plug{*rim, true};
  }
  return find_plug(shades);
}

}  // namespace lithify
