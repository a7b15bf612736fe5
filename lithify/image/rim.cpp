// A rim cuts through rock, so about as much of it touches content as the inside holds. A circle
// that merely goes round some grains or pores touches them at a few points only.

#include "lithify/image/rim.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <numbers>
#include <utility>

namespace lithify {
namespace {

constexpr double roughness = 0.025;  // Of the radius: how far a real plug is from round.
constexpr double least_radius = 16;
constexpr double least_area = 0.04;     // Of the frame.
constexpr double least_outside = 0.02;  // Of the inside.
constexpr double most_strays = 0.02;    // Of the outside, such as specks or lettering.
constexpr double least_visible = 0.1;   // Of the rim, where the frame cuts it.
constexpr double bulk = 0.3;            // Content that fills this much is the solid.
constexpr std::size_t sectors = 24;

double tolerance_of(const Circle& circle) { return std::max(1.5, roughness * circle.radius); }

/// A rim leaves two corners clear. Most images fail this at once.
bool has_clear_corners(const LayerView& view) {
  const auto [one, height, width] = view.shape();
  const double step = std::min(height, width) / 100.0;
  int clear = 0;
  for (int corner = 0; corner < 4; ++corner) {
    int content = 0;
    for (int i = 0; i < 25; ++i) {
      const auto [y, x] = std::div(i, 5);
      const Point point{corner < 2 ? y * step : height - 1 - y * step,
                        corner % 2 == 0 ? x * step : width - 1 - x * step};
      if (view.is_content(point)) ++content;
    }
    if (content <= 1) ++clear;
  }
  return clear >= 2;
}

/// Where content starts, seen from each side of the frame.
struct Ends {
  std::vector<Point> all{};
  std::vector<Point> free{};  ///< Those not at the edge of the field.
};

/// Content counts once it has lasted `depth` pixels.
Ends find_ends(const LayerView& view, std::int64_t depth) {
  constexpr std::int64_t lines = 128;
  Ends ends;
  const auto walk = [&](Point start, Point step, std::int64_t length) {
    const auto after = [&](std::int64_t i) {
      return Point{start.y + i * step.y, start.x + i * step.x};
    };
    for (std::int64_t i = 0; i < length; i += divide_up(length, 256)) {
      std::int64_t lasted = 0;
      while (lasted < depth && view.is_content(after(i + lasted))) ++lasted;
      if (lasted < depth) continue;
      while (view.is_content(after(i - 1))) --i;
      ends.all.push_back(after(i));
      if (view.is_in_field(after(i - 1))) ends.free.push_back(ends.all.back());
      return true;
    }
    return false;
  };
  const auto [one, height, width] = view.shape();
  for (std::int64_t y = 0; y < height; y += divide_up(height, lines)) {
    if (walk({1.0 * y, 0}, {0, 1}, width)) walk({1.0 * y, width - 1.0}, {0, -1}, width);
  }
  for (std::int64_t x = 0; x < width; x += divide_up(width, lines)) {
    if (walk({0, 1.0 * x}, {1, 0}, height)) walk({height - 1.0, 1.0 * x}, {-1, 0}, height);
  }
  return ends;
}

/// The inside and the outside as shares of the frame, and the share of each that is content.
struct Sides {
  double inside = 0;
  double outside = 0;
  double fill = 0;
  double strays = 0;
};

Sides weigh_sides(const LayerView& view, const Circle& circle, double tolerance) {
  Sides sides;
  double all = 0;
  for_grid(view.shape(), 64, [&](Point point) {
    ++all;
    if (!view.is_in_field(point)) return;
    const double beyond = circle.beyond(point);
    if (beyond < 0) {
      ++sides.inside;
      if (view.is_content(point)) ++sides.fill;
    } else if (beyond > std::min(tolerance, 1.5) + 0.5) {
      ++sides.outside;
      if (beyond > tolerance && view.is_content(point)) ++sides.strays;
    }
  });
  return {sides.inside / all, sides.outside / all, sides.fill / std::max(sides.inside, 1.0),
          sides.strays / std::max(sides.outside, 1.0)};
}

/// Uneven lighting also darkens the corners, but gradually.
bool is_sharp(const LayerView& view, const Circle& circle, double angle, double beyond) {
  if (view.layer().kind == Layer::Kind::one_value) return true;
  const double reach = std::max(2.0, circle.radius / 100);
  const auto inner = view.smooth_shade(circle.at(angle, beyond - reach));
  const auto outer = view.smooth_shade(circle.at(angle, beyond + reach));
  return !inner || !outer || std::abs(*inner - *outer) > 0.4 * view.layer().contrast;
}

struct Contacts {
  double visible = 0;            ///< The share of the circle that is in the field.
  double touching = 0;           ///< The share of that at which content ends.
  double length = 0;             ///< The same in pixels.
  double deeper = 0;             ///< The share that is content a few pixels further in.
  std::int64_t count = 0;        ///< Of separate contacts.
  std::vector<double> beyond{};  ///< How far from the circle the content ends.
  std::bitset<sectors> where{};

  bool go_round() const {
    constexpr std::size_t widest_gap = 15;
    std::size_t gap = 0;
    for (std::size_t i = 0; i < 2 * sectors && gap <= widest_gap; ++i)
      gap = where[i % sectors] ? 0 : gap + 1;
    return gap <= widest_gap;
  }
};

Contacts find_contacts(const LayerView& view, const Circle& circle, double tolerance) {
  constexpr std::size_t angles = 15 * sectors;
  const double arc = 2 * std::numbers::pi * circle.radius / angles;
  Contacts contacts;
  double gap = HUGE_VAL;
  for (std::size_t i = 0; i < angles; ++i) {
    gap += arc;
    const double angle = 2 * std::numbers::pi * (i + 0.5) / angles;
    if (!view.is_in_field(circle.at(angle, 1))) continue;
    ++contacts.visible;
    if (view.is_content(circle.at(angle, -tolerance - 3))) ++contacts.deeper;
    for (auto step = static_cast<int>(2 * tolerance); step >= 0; --step) {
      const double beyond = step - tolerance;
      if (!view.is_content(circle.at(angle, beyond))) continue;
      if (is_sharp(view, circle, angle, beyond)) {
        contacts.beyond.push_back(beyond);
        contacts.where.set(i * sectors / angles);
        if (std::exchange(gap, 0) > arc + 3) ++contacts.count;
      }
      break;
    }
  }
  contacts.touching = std::ssize(contacts.beyond) / std::max(contacts.visible, 1.0);
  contacts.deeper /= std::max(contacts.visible, 1.0);
  contacts.length = std::ssize(contacts.beyond) * arc;
  contacts.visible /= angles;
  return contacts;
}

enum class Edge { exact, blurred, rough };

/// The looser the edge, the more of it must touch before chance is ruled out.
bool cuts_content(const Contacts& contacts, double fill, Edge edge) {
  if (contacts.touching < 0.55 * fill) return false;
  if (edge == Edge::rough) {
    const bool is_pack = fill >= bulk && contacts.count >= 16;
    return contacts.length >= 120 && (contacts.touching >= 0.6 || is_pack);
  }
  return contacts.length >= (edge == Edge::exact ? 50 : 80) &&
         contacts.touching >= 0.75 * contacts.deeper &&
         (contacts.touching >= 0.6 || contacts.count >= 5);
}

/// The share of a chord along which there is content, at `depth` inside it.
double content_along(const LayerView& view, const Circle& circle, const Line& chord, double depth) {
  constexpr int steps = 32;
  const double offset = -chord.beyond(circle.centre);
  const double half = std::sqrt(std::max(circle.radius * circle.radius - offset * offset, 0.0));
  const auto [y, x] = chord.outwards;
  double visible = 0;
  double content = 0;
  for (int i = -steps; i <= steps; ++i) {
    const double along = half * i / steps;
    const Point point{circle.centre.y + (offset - depth) * y + along * x,
                      circle.centre.x + (offset - depth) * x - along * y};
    if (view.is_in_field(point)) ++visible;
    if (view.is_content(point)) ++content;
  }
  return content / std::max(visible, 1.0);
}

/// Where the solid's hull takes a short cut, it was sawn off or has a hollow.
Rim with_flats(const LayerView& view, Rim rim, std::vector<Point> ends) {
  if (!rim.circle || rim.fill < bulk) return rim;
  const Circle circle = *rim.circle;
  const double tolerance = std::max(tolerance_of(circle), 2.0);
  std::erase_if(ends, [&](Point end) { return circle.beyond(end) > tolerance; });
  int hollows = 0;
  for (const Line& line : hull_lines(std::move(ends))) {
    const double depth = circle.radius + line.beyond(circle.centre);
    const Point outside = circle.at(std::atan2(line.outwards.y, line.outwards.x), 1 - depth);
    if (depth <= 1.5 * tolerance || !view.is_in_field(outside)) continue;
    if (content_along(view, circle, line, tolerance) >= 0.7 * rim.fill) {
      rim.flats.push_back(line);
    } else {
      ++hollows;
    }
  }
  // A pack of grains has them all round.
  rim.has_hollow = rim.flats.empty() && hollows > 0 && hollows <= 2;
  return rim;
}

/// The share of the circle that no flat cuts off.
double round_share(const Circle& circle, const std::vector<Line>& flats) {
  constexpr int angles = 90;
  double kept = 0;
  for (int i = 0; i < angles; ++i) {
    const Point point = circle.at(2 * std::numbers::pi * i / angles);
    if (std::ranges::all_of(flats, [&](const Line& flat) { return flat.beyond(point) < 0; }))
      ++kept;
  }
  return kept / angles;
}

std::optional<Rim> as_rim(const LayerView& view, const Ends& ends, const Circle& circle,
                          Edge edge) {
  const auto [y, x] = circle.centre;
  if (circle.radius < least_radius || y < 0 || x < 0 || y > view.shape().y || x > view.shape().x)
    return std::nullopt;
  const double tolerance =
      std::array{0.75, 1.5, tolerance_of(circle)}.at(static_cast<std::size_t>(edge));
  Contacts contacts = find_contacts(view, circle, tolerance);
  if (contacts.visible < least_visible || !contacts.go_round()) return std::nullopt;
  const auto [inside, outside, fill, strays] = weigh_sides(view, circle, tolerance);
  const bool is_inner = view.layer().field.bound.has_value();  // The gap in a sleeve is thin.
  if (inside < least_area || outside < (is_inner ? 0.4 : 1) * least_outside * inside ||
      strays > most_strays) {
    return std::nullopt;
  }
  Rim rim = with_flats(view, {.layer = view.layer(), .circle = circle, .fill = fill}, ends.all);
  if (!cuts_content(contacts, fill, edge)) {
    // About half of a slabbed core is still round, and nearly all of that touches the rim.
    const double round = round_share(circle, rim.flats);
    if (round < 0.45 || contacts.visible < 0.75 || contacts.touching < 0.35) return std::nullopt;
    contacts.touching /= round;
    contacts.deeper /= round;
    if (!cuts_content(contacts, fill, edge)) return std::nullopt;
  }
  if (edge != Edge::exact) {
    // Dents are left out, and so is the pixel that the outside blurs into.
    const auto dent = contacts.beyond.begin() + std::ssize(contacts.beyond) / 20;
    std::ranges::nth_element(contacts.beyond, dent);
    rim.margin = std::max(1 - *dent, 1.0);
  }
  return rim;
}

/// The columns of a row that lie in the circle and the frame.
Range chord_of(const Circle& circle, std::int64_t y, std::int64_t width) {
  const double square = std::pow(circle.radius, 2) - std::pow(y - circle.centre.y, 2);
  if (square < 0) return {};
  const auto column = [&](double x) { return std::clamp<std::int64_t>(std::llround(x), 0, width); };
  return {column(std::ceil(circle.centre.x - std::sqrt(square))),
          column(std::floor(circle.centre.x + std::sqrt(square)) + 1)};
}

/// From the first of the columns at which `holds` to the last.
template <class Holds>
Range trimmed(Range columns, Holds holds) {
  while (columns.size() > 0 && !holds(columns.begin)) ++columns.begin;
  while (columns.size() > 0 && !holds(columns.end - 1)) --columns.end;
  return columns;
}

Range columns_inside(const LayerView& view, const Rim& rim, std::int64_t y) {
  const std::int64_t width = view.shape().x;
  const auto is_in_field = [&](std::int64_t x) { return view.is_in_field({1.0 * y, 1.0 * x}); };
  const auto is_content = [&](std::int64_t x) { return view.is_content({1.0 * y, 1.0 * x}); };
  if (!rim.circle) return trimmed({0, width}, is_content);
  const auto is_kept = [&](std::int64_t x) {
    return is_in_field(x) && std::ranges::all_of(rim.flats, [&](const Line& flat) {
             return flat.beyond({1.0 * y, 1.0 * x}) < 0.01 - rim.margin;
           });
  };
  if (rim.margin > 0) return trimmed(chord_of(rim.circle->grown(-rim.margin), y, width), is_kept);
  // The last pixel is known where it is content, and elsewhere only to within the circle's fit.
  const Range disc = chord_of(rim.circle->grown(-0.02), y, width);
  const Range wider = chord_of(rim.circle->grown(1), y, width);
  return trimmed(wider, [&](std::int64_t x) {
    return is_content(x) || (x >= disc.begin && x < disc.end && is_kept(x));
  });
}

}  // namespace

Field Rim::inner_field() const {
  if (!circle) return {.padding = layer.level};
  return {layer.field.padding, circle->grown(-std::max(margin, 1.0))};
}

std::optional<Rim> find_round_rim(const LayerView& view) {
  if (!has_clear_corners(view)) return std::nullopt;
  const bool is_clean = view.layer().kind == Layer::Kind::one_value;
  if (is_clean) {
    const Ends ends = find_ends(view, 1);
    if (ends.free.empty()) return std::nullopt;
    if (auto rim = as_rim(view, ends, enclosing_circle(ends.all), Edge::exact)) return rim;
  }
  const Ends ends = find_ends(view, 3);
  if (ends.free.empty()) return std::nullopt;
  if (const std::optional<Circle> circle = likeliest_circle(ends.free, roughness)) {
    if (auto rim = as_rim(view, ends, *circle, Edge::rough)) return rim;
  }
  // In noise, a few cut pores show a rim only where one is expected: inside a sleeve.
  if (is_clean || !view.layer().field.bound) return std::nullopt;
  return as_rim(view, ends, enclosing_circle(ends.all), Edge::blurred);
}

bool has_convex_outline(const LayerView& view) {
  constexpr double near = 2.5;
  Ends ends = find_ends(view, 1);
  const std::vector<Line> hull = hull_lines(ends.all);
  const auto is_beyond = [&](Point point, double distance) {
    return std::ranges::any_of(hull,
                               [&](const Line& line) { return line.beyond(point) > distance; });
  };
  double all = 0;
  double outside = 0;
  for_grid(view.shape(), 64, [&](Point point) {
    ++all;
    if (is_beyond(point, 0.5)) ++outside;
  });
  // The frame is convex whatever it shows.
  std::erase_if(ends.free, [&](Point end) {
    return std::min({end.y, end.x, view.shape().y - 1 - end.y, view.shape().x - 1 - end.x}) < near;
  });
  const auto on_hull =
      std::ranges::count_if(ends.free, [&](Point end) { return is_beyond(end, -near); });
  return outside >= least_outside * all && all - outside >= least_area * all &&
         on_hull > 0.85 * std::ssize(ends.free);
}

std::vector<Run> runs_inside(const Shades& shades, const Rim& rim) {
  const LayerView view(shades, rim.layer);
  const bool has_holes = std::isnan(rim.layer.level);
  std::vector<Run> runs;
  for (std::int32_t y = 0; y < shades.shape().y; ++y) {
    const Range columns = columns_inside(view, rim, y);
    for (auto x = static_cast<std::int32_t>(columns.begin); x < columns.end; ++x) {
      const std::int32_t begin = x;
      if (!has_holes) x = static_cast<std::int32_t>(columns.end);
      while (x < columns.end && std::isfinite(shades.at(y, x))) ++x;
      if (x > begin) runs.push_back({y, begin, x});
    }
  }
  return runs;
}

RimFit fit_of(const Shades& shades, const Rim& rim, const std::optional<Rim>& own) {
  if (!rim.circle) return RimFit::good;
  const LayerView view(shades, rim.layer);
  const Sides sides = weigh_sides(view, *rim.circle, 2 * tolerance_of(*rim.circle));
  // Where the content is the pores, the solid is the rest.
  const bool is_empty = rim.fill >= bulk
                            ? sides.fill < 0.75 * rim.fill
                            : sides.fill < 0.1 * rim.fill || 1 - sides.fill < 0.75 * (1 - rim.fill);
  if (is_empty) return RimFit::empty;
  double strays = sides.strays;
  if (own && own->circle) {
    double between = 0;
    double content = 0;
    for_grid(shades.shape(), 128, [&](Point point) {
      if (rim.circle->holds(point) || !own->circle->holds(point)) return;
      ++between;
      if (view.is_content(point)) ++content;
    });
    strays = std::max(strays, content / std::max(between, 1.0));
  }
  return strays > rim.fill / 4 ? RimFit::overflowing : RimFit::good;
}

}  // namespace lithify
