#include "lithify/image/layer.h"

#include <cmath>
#include <set>

#include "lithify/image/values.h"

namespace lithify {

std::optional<double> LayerView::shade(Point point) const {
  const auto& [padding, bound] = layer_.field;
  const double y = point.y + 0.5;
  const double x = point.x + 0.5;
  if (y < 0 || x < 0 || y >= shape().y || x >= shape().x) return std::nullopt;
  if (bound && !bound->holds(point)) return std::nullopt;
  const double value = shades_->at(static_cast<std::int64_t>(y), static_cast<std::int64_t>(x));
  if (!std::isfinite(value) || value == padding) return std::nullopt;
  return value;
}

std::optional<double> LayerView::smooth_shade(Point point) const {
  if (!is_in_field(point)) return std::nullopt;
  double sum = 0;
  int count = 0;
  for (const double dy : {-1, 0, 1}) {
    for (const double dx : {-1, 0, 1}) {
      const std::optional<double> value = shade({point.y + dy, point.x + dx});
      sum += value.value_or(0);
      count += value ? 1 : 0;
    }
  }
  return sum / count;
}

bool LayerView::is_gray() const {
  std::set<double> labels;
  for_grid(shape(), 32, [&](Point point) {
    const auto value = shade(point);
    if (value && labels.size() <= most_labels) labels.insert(*value);
  });
  return labels.size() > most_labels;
}

bool LayerView::is_content(Point point) const {
  const std::optional<double> value = shade(point);
  if (!value) return false;
  if (layer_.kind == Layer::Kind::one_value) return *value != layer_.level;
  const auto differs = [&](double x) {
    return (x > layer_.level) == (layer_.kind == Layer::Kind::dark);
  };
  return differs(*value) && differs(smooth_shade(point).value_or(*value));
}

}  // namespace lithify
