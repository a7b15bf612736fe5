// The ball is a set of runs along x. In general each of its voxels gives one shifted row, and a
// selection network takes the median of those rows a vector at a time. With only two values the
// median is the majority, and a run's count is the difference of two running totals.

#include "lithify/image/median.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/image/median_network.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

/// The offsets (dz, dy, dx) for dx from -reach to reach.
struct Run {
  std::int64_t dz;
  std::int64_t dy;
  std::int64_t reach;
};

struct Ball {
  explicit Ball(double radius) : reach(static_cast<std::int64_t>(radius)) {
    for (std::int64_t dz = -reach; dz <= reach; ++dz) {
      for (std::int64_t dy = -reach; dy <= reach; ++dy) {
        const double rest = radius * radius - (dz * dz + dy * dy);
        if (rest < 0) continue;
        runs.push_back({dz, dy, static_cast<std::int64_t>(std::sqrt(std::floor(rest)))});
        voxels += 2 * runs.back().reach + 1;
      }
    }
  }

  std::int64_t reach;
  std::vector<Run> runs;
  std::int64_t voxels = 0;
};

/// The index of the row of `shape` that a run reads for row (z, y), with replicated edges.
std::int64_t source_row(Shape shape, std::int64_t z, std::int64_t y, const Run& run) {
  return std::clamp<std::int64_t>(z + run.dz, 0, shape.z - 1) * shape.y +
         std::clamp<std::int64_t>(y + run.dy, 0, shape.y - 1);
}

void for_row_blocks(Shape shape, const std::function<void(Range)>& task) {
  parallel_blocks(shape.z * shape.y, task, divide_up(1 << 14, shape.x));
}

/// Repeats the first and last pixel of each row `reach` times.
Image pad_rows(const Image& image, std::int64_t reach) {
  ImageLayout layout = image.layout();
  layout.shape.x += 2 * reach;
  Image padded(layout);
  const std::int64_t pixel = layout.channels * bytes_per_value(layout.type);
  const std::int64_t row_bytes = image.shape().x * pixel;
  const std::byte* const sources = image.bytes().data();
  std::byte* const targets = padded.bytes().data();
  for_row_blocks(layout.shape, [&](Range rows) {
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      const std::byte* const source = sources + row * row_bytes;
      std::byte* const target = targets + (row * layout.shape.x + reach) * pixel;
      std::memcpy(target, source, row_bytes);
      for (std::int64_t i = 0; i < reach; ++i) {
        std::memcpy(target - (i + 1) * pixel, source, pixel);
        std::memcpy(target + row_bytes + i * pixel, source + row_bytes - pixel, pixel);
      }
    }
  });
  return padded;
}

void filter_by_network(const Image& image, const Ball& ball, std::int64_t first_slice,
                       Image& result) {
  const Image padded = pad_rows(image, ball.reach);
  const MedianNetwork network(ball.voxels);
  const Shape shape = result.shape();
  const std::int64_t pixel = image.channels() * bytes_per_value(image.type());
  const std::byte* const sources = padded.bytes().data();
  std::byte* const targets = result.bytes().data();
  for_row_blocks(shape, [&](Range rows) {
    std::vector<const std::byte*> inputs;
    std::vector<std::byte> scratch;
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      inputs.clear();
      for (const Run& run : ball.runs) {
        const std::int64_t source =
            source_row(image.shape(), first_slice + row / shape.y, row % shape.y, run);
        const std::byte* const centre = sources + (source * padded.shape().x + ball.reach) * pixel;
        for (std::int64_t dx = -run.reach; dx <= run.reach; ++dx)
          inputs.push_back(centre + dx * pixel);
      }
      network.apply(image.type(), inputs,
                    {targets + row * shape.x * pixel, static_cast<std::size_t>(shape.x * pixel)},
                    scratch);
    }
  });
}

/// Totals wrap round, which leaves their differences right while a ball's count fits.
using Tally = std::uint16_t;

/// For each padded row, how many values before each place are `high`.
Image running_totals(const Image& image, std::uint8_t high, std::int64_t reach) {
  const Shape shape = image.shape();
  const std::int64_t width = shape.x + 2 * reach + 1;
  Image totals({.shape = {shape.z, shape.y, width}, .type = DataType::uint16});
  for_row_blocks(shape, [&](Range rows) {
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      const auto source = image.values<std::uint8_t>().subspan(row * shape.x, shape.x);
      Tally* next = &totals.values<Tally>()[row * width];
      Tally total = *next++ = 0;
      const auto add = [&, high](std::uint8_t value) { *next++ = total += value == high ? 1 : 0; };
      for (std::int64_t i = 0; i < reach; ++i) add(source.front());
      for (const std::uint8_t value : source) add(value);
      for (std::int64_t i = 0; i < reach; ++i) add(source.back());
    }
  });
  return totals;
}

void filter_by_majority(const Image& image, std::array<double, 2> values, const Ball& ball,
                        std::int64_t first_slice, Image& result) {
  const auto low = static_cast<std::uint8_t>(values[0]);
  const auto high = static_cast<std::uint8_t>(values[1]);
  const Image totals = running_totals(image, high, ball.reach);
  const Shape shape = result.shape();
  for_row_blocks(shape, [&](Range rows) {
    const Tally* const sources = totals.values<Tally>().data();
    const auto majority = [low, high, half = static_cast<Tally>(ball.voxels / 2)](Tally count) {
      return count > half ? high : low;
    };
    std::vector<Tally> counts;
    for (std::int64_t row = rows.begin; row < rows.end; ++row) {
      counts.assign(shape.x, 0);
      for (const Run& run : ball.runs) {
        const std::int64_t source =
            source_row(image.shape(), first_slice + row / shape.y, row % shape.y, run);
        const Tally* const before = sources + source * totals.shape().x + ball.reach - run.reach;
        const Tally* const after = before + 2 * run.reach + 1;
        for (std::size_t x = 0; x < counts.size(); ++x) counts[x] += after[x] - before[x];
      }
      std::ranges::transform(counts, &result.values<std::uint8_t>()[row * shape.x], majority);
    }
  });
}

}  // namespace

Image median_filter(const Image& image, double radius, Range slices) {
  if (std::isnan(radius) || radius < 0 || radius > largest_median_radius) {
    throw InputError("a median filter's radius must be from 0 to {}, not {}", largest_median_radius,
                     radius);
  }
  Image result(image.slices(slices).layout());
  if (result.bytes().empty()) return result;
  const Ball ball(radius);
  const std::int64_t first = std::max<std::int64_t>(slices.begin - ball.reach, 0);
  const Image near = image.slices({first, std::min(slices.end + ball.reach, image.shape().z)});
  if (const std::int64_t count = count_undefined(near); count > 0) {
    throw InputError("cannot take medians: {} values are NaN or infinite", count);
  }

  const bool is_bytes = image.type() == DataType::uint8 || image.type() == DataType::boolean;
  const bool suits_counting = is_bytes && radius > 1 && std::in_range<Tally>(ball.voxels);
  if (const auto values = suits_counting ? two_values(near) : std::nullopt) {
    filter_by_majority(near, *values, ball, slices.begin - first, result);
  } else {
    filter_by_network(near, ball, slices.begin - first, result);
  }
  return result;
}

}  // namespace lithify
