// Otsu's criterion is a sum over the classes, so the best thresholds for any number of classes
// follow by dynamic programming over the bins (Luessi et al., 2006).

#include "lithify/image/multi_otsu.h"

#include <algorithm>
#include <array>

namespace lithify {

std::vector<double> multi_otsu_thresholds(std::span<const double> values, std::int64_t classes) {
  constexpr std::size_t bins = 256;
  using ByEdge = std::array<double, bins + 1>;
  const auto [low, high] = std::ranges::minmax(values);
  const double scale = high > low ? bins / (high - low) : 0;
  // Each holds what lies below an edge of the bins.
  ByEdge counts{};
  ByEdge sums{};
  ByEdge largest{};
  largest.fill(low);
  for (const double value : values) {
    const std::size_t edge =
        1 + std::min(bins - 1, static_cast<std::size_t>((value - low) * scale));
    ++counts[edge];
    sums[edge] += value - low;
    largest[edge] = std::max(largest[edge], value);
  }
  for (std::size_t edge = 1; edge <= bins; ++edge) {
    counts[edge] += counts[edge - 1];
    sums[edge] += sums[edge - 1];
    largest[edge] = std::max(largest[edge], largest[edge - 1]);
  }
  const auto gain = [&](std::size_t from, std::size_t to) {
    const double sum = sums[to] - sums[from];
    return sum * sum / std::max(1.0, counts[to] - counts[from]);
  };

  ByEdge best{};
  for (std::size_t edge = 0; edge <= bins; ++edge) best[edge] = gain(0, edge);
  std::vector<std::array<std::size_t, bins + 1>> last_cut(classes - 1);
  for (auto& cuts : last_cut) {
    const ByEdge with_fewer = best;
    for (std::size_t to = 0; to <= bins; ++to) {
      for (std::size_t cut = 1; cut < to; ++cut) {
        if (with_fewer[cut] + gain(cut, to) <= best[to]) continue;
        best[to] = with_fewer[cut] + gain(cut, to);
        cuts[to] = cut;
      }
    }
  }
  std::vector<double> thresholds(last_cut.size());
  for (std::size_t i = thresholds.size(), edge = bins; i-- > 0;) {
    edge = last_cut[i][edge];
    thresholds[i] = largest[edge];
  }
  return thresholds;
}

}  // namespace lithify
