#include "lithify/report/pictures.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "lithify/core/parallel.h"
#include "lithify/synthesis/statistics.h"

namespace lithify {
namespace {

using Colour = std::array<double, 3>;

constexpr Colour white = {255, 255, 255};
constexpr Colour pore_blue = {24, 62, 112};
constexpr Colour sand = {238, 220, 184};

double brightness(double value, const std::array<double, 2>& range) {
  const double share = (value - range[0]) / (range[1] - range[0]);
  return share > 0 ? std::min(share, 1.0) : 0;  // also for NaN
}

Colour colour_of(const Image& image, std::int64_t z, std::int64_t y, std::int64_t x,
                 const Colouring& colouring) {
  const std::int64_t first = ((z * image.shape().y + y) * image.shape().x + x) * image.channels();
  Colour colour{};
  for (std::int64_t i = 0; i < 3; ++i) {
    const std::int64_t channel = i % image.channels();
    const double value =
        image.visit([&](auto values) -> double { return values[first + channel]; });
    const double share = brightness(value, colouring.ranges[channel]);
    colour[i] = colouring.two_phases ? std::lerp(pore_blue[i], sand[i], share) : 255 * share;
  }
  return colour;
}

Image make_picture(std::int64_t height, std::int64_t width) {
  Image picture({.shape = {1, height, width}, .channels = 3});
  std::ranges::fill(picture.values<std::uint8_t>(), white[0]);
  return picture;
}

void paint(Image& picture, std::int64_t y, std::int64_t x, const Colour& colour) {
  const auto pixel = picture.values<std::uint8_t>().subspan(3 * (y * picture.shape().x + x));
  std::ranges::transform(colour, pixel.begin(), [](double value) { return std::lround(value); });
}

Colour shaded(const Image& face, double y, double x, double light) {
  const auto index = [](double position, std::int64_t size) {
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(position), 0, size - 1);
  };
  const auto pixel = face.values<std::uint8_t>().subspan(
      3 * (index(y, face.shape().y) * face.shape().x + index(x, face.shape().x)));
  return {light * pixel[0], light * pixel[1], light * pixel[2]};
}

}  // namespace

Colouring colouring_of(const Image& image) {
  Colouring colouring;
  for (std::int64_t c = 0; c < image.channels(); ++c) {
    const std::vector<double> sorted = sorted_values(image, c);
    const std::size_t tail = sorted.size() / 200;
    colouring.ranges.push_back({sorted[tail], sorted[sorted.size() - 1 - tail]});
  }
  return colouring;
}

Image shades_of(const Image& image, const Colouring& colouring) {
  const std::int64_t kept = std::min<std::int64_t>(image.channels(), 3);
  Image shades({.shape = image.shape(), .channels = kept});
  const auto bytes = shades.values<std::uint8_t>();
  image.visit([&](auto values) {
    for (std::int64_t i = 0; i < image.shape().size(); ++i) {
      for (std::int64_t c = 0; c < kept; ++c) {
        bytes[i * kept + c] =
            std::lround(255 * brightness(values[i * image.channels() + c], colouring.ranges[c]));
      }
    }
  });
  return shades;
}

Image draw_comparison(const Image& top, const Image& bottom) {
  const Colouring colouring = colouring_of(top);
  constexpr std::int64_t gap = 6;
  const std::int64_t zoom = divide_up(128, top.shape().x);
  const Shape cell{1, zoom * top.shape().y, zoom * top.shape().x};
  Image sheet = make_picture(2 * cell.y + gap, top.shape().z * (cell.x + gap) - gap);
  for (std::int64_t z = 0; z < top.shape().z; ++z) {
    for (std::int64_t i = 0; i < cell.size(); ++i) {
      const auto [y, x] = std::div(i, cell.x);
      const std::int64_t column = z * (cell.x + gap) + x;
      paint(sheet, y, column, colour_of(top, z, y / zoom, x / zoom, colouring));
      paint(sheet, cell.y + gap + y, column, colour_of(bottom, z, y / zoom, x / zoom, colouring));
    }
  }
  return sheet;
}

VolumePicture::VolumePicture(const Shape& shape, Colouring colouring)
    : colouring_(std::move(colouring)),
      stride_(divide_up(std::max({shape.z, shape.y, shape.x}), 1024)),
      kept_{divide_up(shape.z, stride_), divide_up(shape.y, stride_), divide_up(shape.x, stride_)},
      top_(make_picture(kept_.y, kept_.x)),
      left_(make_picture(kept_.z, kept_.x)),
      right_(make_picture(kept_.z, kept_.y)) {}

void VolumePicture::add(const Image& next_slices) {
  for (std::int64_t i = 0; i < next_slices.shape().z; ++i, ++next_slice_) {
    if (next_slice_ % stride_ != 0) continue;
    const std::int64_t z = next_slice_ / stride_;
    const auto at = [&](std::int64_t y, std::int64_t x) {
      return colour_of(next_slices, i, y * stride_, x * stride_, colouring_);
    };
    for (std::int64_t x = 0; x < kept_.x; ++x) paint(left_, z, x, at(kept_.y - 1, x));
    for (std::int64_t y = 0; y < kept_.y; ++y) paint(right_, z, y, at(y, kept_.x - 1));
    for (std::int64_t p = 0; z == 0 && p < kept_.slice_size(); ++p) {
      paint(top_, p / kept_.x, p % kept_.x, at(p / kept_.x, p % kept_.x));
    }
  }
}

Image VolumePicture::draw() const {
  const auto depth = static_cast<double>(kept_.z);
  const auto rows = static_cast<double>(kept_.y);
  const auto columns = static_cast<double>(kept_.x);
  // On the page, x runs down to the right, y down to the left, and z straight down.
  constexpr double across = std::numbers::sqrt3 / 2;
  const auto seen_at = [&](double down, double right) {
    const double x = down + (right / across - rows) / 2;
    const double y = down - (right / across - rows) / 2;
    const double z = std::max({x - columns, y - rows, 0.0});  // where the ray meets the block
    if (x < z || y < z || z > depth) return white;
    if (z == 0) return shaded(top_, y, x, 1);
    return y - rows > x - columns ? shaded(left_, z, x - z, 0.87) : shaded(right_, z, y - z, 0.72);
  };
  const double height = depth + (rows + columns) / 2;
  const double width = across * (rows + columns);
  const double zoom = 800 / std::max(height, width);
  Image picture = make_picture(std::lround(zoom * height) + 1, std::lround(zoom * width) + 1);
  parallel_for(picture.shape().y, [&](std::int64_t y) {
    for (std::int64_t x = 0; x < picture.shape().x; ++x) {
      Colour mean{};
      for (const auto& [dy, dx] : {std::pair(0.1, 0.4), {0.4, 0.9}, {0.6, 0.1}, {0.9, 0.6}}) {
        const Colour colour =
            seen_at((static_cast<double>(y) + dy) / zoom, (static_cast<double>(x) + dx) / zoom);
        for (int i = 0; i < 3; ++i) mean[i] += colour[i] / 4;
      }
      paint(picture, y, x, mean);
    }
  });
  return picture;
}

}  // namespace lithify
