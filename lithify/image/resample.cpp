#include "lithify/image/resample.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"
#include "lithify/image/threshold.h"
#include "lithify/image/values.h"

namespace lithify {
namespace {

/// In the order of the values of an image of shape `reduced`.
std::vector<double> block_sums(const Image& image, Shape reduced, std::int64_t factor) {
  const Shape shape = image.shape();
  const std::int64_t channels = image.channels();
  std::vector<double> sums(reduced.size() * channels);
  image.visit([&](auto values) {
    parallel_for(reduced.z * reduced.y, [&](std::int64_t row) {
      const std::int64_t first_row = row / reduced.y * shape.y + row % reduced.y * factor;
      std::vector<double> columns(shape.x * channels);
      for (std::int64_t y = first_row; y < first_row + factor; ++y) {
        std::ranges::transform(columns, values.subspan(y * columns.size()), columns.begin(),
                               std::plus());
      }
      for (std::int64_t x = 0; x < reduced.x; ++x) {
        double* const pixel = &sums[(row * reduced.x + x) * channels];
        for (std::int64_t column = x * factor; column < (x + 1) * factor; ++column) {
          for (std::int64_t c = 0; c < channels; ++c) pixel[c] += columns[column * channels + c];
        }
      }
    });
  });
  return sums;
}

/// Adds less than 1 to each count, by how full the blocks round it are. Many blocks are exactly
/// half full, and sending them all one way would shift the porosity by several percent.
std::vector<double> break_ties(const std::vector<double>& counts, Shape shape, double area) {
  std::vector<double> ranks(counts.size());
  parallel_for(shape.z * shape.y, [&](std::int64_t row) {
    const std::int64_t y = row % shape.y;
    for (std::int64_t x = 0; x < shape.x; ++x) {
      double around = 0;
      for (const std::int64_t near_y : {y - 1, y, y + 1}) {
        const double* const near =
            &counts[(row - y + std::clamp<std::int64_t>(near_y, 0, shape.y - 1)) * shape.x];
        around +=
            near[std::max<std::int64_t>(x - 1, 0)] + near[x] + near[std::min(x + 1, shape.x - 1)];
      }
      ranks[row * shape.x + x] = counts[row * shape.x + x] + around / (10 * area);
    }
  });
  return ranks;
}

/// The rank at or above which there are as nearly `wanted` ranks as ties allow.
double cut_for(std::vector<double> ranks, double wanted) {
  const auto nth = ranks.begin() + std::min<std::int64_t>(wanted, std::ssize(ranks) - 1);
  std::ranges::nth_element(ranks, nth, std::greater());
  const double cut = *nth;
  const auto above = std::ranges::count_if(ranks, [&](double rank) { return rank > cut; });
  const auto at_or_above = above + std::ranges::count(ranks, cut);
  return at_or_above - wanted < wanted - above ? cut : std::nextafter(cut, cut + 1);
}

std::vector<double> two_valued_blocks(const Image& image, std::array<double, 2> values,
                                      Shape reduced, std::int64_t factor) {
  const auto area = static_cast<double>(factor * factor);
  const auto counts = block_sums(mask_between(image, values[1], values[1]), reduced, factor);
  double high_pixels = 0;
  for (const double count : counts) high_pixels += count;
  std::vector<double> blocks = break_ties(counts, reduced, area);
  const double cut = cut_for(blocks, high_pixels / area);
  for (double& block : blocks) block = values[block >= cut ? 1 : 0];
  return blocks;
}

std::vector<double> block_centres(const Image& image, Shape reduced, std::int64_t factor) {
  std::vector<double> centres(reduced.size());
  image.visit([&](auto values) {
    for (std::int64_t i = 0; i < reduced.size(); ++i) {
      const std::int64_t z = i / reduced.slice_size();
      const std::int64_t y = i / reduced.x % reduced.y * factor + factor / 2;
      const std::int64_t x = i % reduced.x * factor + factor / 2;
      centres[i] = values[(z * image.shape().y + y) * image.shape().x + x];
    }
  });
  return centres;
}

std::vector<double> reduced_values(const Image& image, Shape reduced, std::int64_t factor) {
  if (const auto pair = two_values(image)) return two_valued_blocks(image, *pair, reduced, factor);
  if (image.channels() == 1 && !count_values(image, most_labels).empty()) {
    return block_centres(image, reduced, factor);
  }
  std::vector<double> means = block_sums(image, reduced, factor);
  for (double& mean : means) mean /= static_cast<double>(factor * factor);
  return means;
}

}  // namespace

Image downsample(const Image& image, std::int64_t factor) {
  const Shape shape = image.shape();
  if (factor < 1 || factor > std::min(shape.y, shape.x)) {
    throw InputError("cannot reduce an image of {} by a factor of {}", to_string(shape), factor);
  }
  if (factor == 1) return image;
  ImageLayout layout = image.layout();
  layout.shape = {shape.z, shape.y / factor, shape.x / factor};
  if (layout.voxel_size.y) *layout.voxel_size.y *= factor;
  if (layout.voxel_size.x) *layout.voxel_size.x *= factor;

  const std::vector<double> blocks = reduced_values(image, layout.shape, factor);
  Image result(layout);
  result.visit([&]<class T>(std::span<T> values) {
    std::ranges::transform(blocks, values.begin(), [&](double block) {
      // Halves go to the even neighbour, which keeps the mean.
      return static_cast<T>(std::is_integral_v<T> ? std::rint(block) : block);
    });
  });
  return result;
}

}  // namespace lithify
