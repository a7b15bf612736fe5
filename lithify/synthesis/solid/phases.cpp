#include "lithify/synthesis/solid/phases.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/parallel.h"
#include "lithify/core/random.h"
#include "lithify/image/stacking.h"
#include "lithify/image/threshold.h"
#include "lithify/image/values.h"
#include "lithify/measure/correlation.h"

namespace lithify::solid {
namespace {

constexpr int phases_of_colours = 3;

/// The values on either side of the threshold, so that the nearer one tells the phase.
std::vector<Phase> pore_and_solid(const TrainingSet& set) {
  const bool is_dark = set.statistics.pores.value_or(PoreStatistics()).is_dark;
  std::array<double, 2> inner{-HUGE_VAL, HUGE_VAL};
  for (std::size_t i = 0; i < set.images.size(); ++i) {
    const auto pores = set.pores[i].values<std::uint8_t>();
    set.images[i].visit([&](auto values) {
      for (std::size_t pixel = 0; pixel < pores.size(); ++pixel) {
        const double value = values[pixel];
        if ((pores[pixel] != 0) == is_dark) {
          inner[0] = std::max(inner[0], value);
        } else {
          inner[1] = std::min(inner[1], value);
        }
      }
    });
  }
  if (inner[0] >= inner[1]) {
    throw InputError(
        "with over {} values the images are gray, so give --pore dark or bright, not a value",
        most_labels);
  }
  return {{{inner[is_dark ? 0 : 1]}}, {{inner[is_dark ? 1 : 0]}}};
}

/// Adds a phase for dense minerals, where they stand well clear of the rest of the solid.
void split_off_bright(const Image& pixels, const ImageStatistics& statistics,
                      std::vector<Phase>& phases) {
  const std::vector<double> values = sorted_values(pixels, 0);
  const double darkest = phases.back().centre[0];
  const std::span solid(std::ranges::lower_bound(values, darkest), values.end());
  if (solid.empty() || darkest < phases.front().centre[0]) return;
  const double middle = solid[solid.size() / 2];
  const double deviation = (solid[solid.size() * 3 / 4] - solid[solid.size() / 4]) / 1.35;
  const double threshold =
      middle + std::max({4 * deviation + statistics.channels[0].step, 0.35 * (middle - darkest)}) +
      1e-6 * deviation;
  const double share =
      static_cast<double>(values.end() - std::ranges::upper_bound(values, threshold)) /
      values.size();
  if (share > 0.01) phases.insert(phases.begin() + 1, {{2 * threshold - darkest}});
}

/// Lloyd's k-means, from centres as far apart as some random pixels allow.
void cluster_colours(const Image& pixels, const ImageStatistics& statistics, Recipe& recipe) {
  const std::int64_t channels = pixels.channels();
  const std::int64_t count = std::min<std::int64_t>(pixels.shape().size(), 50'000);
  Image some({.shape = {1, 1, count}, .channels = channels, .type = DataType::float64});
  const auto values = some.values<double>();
  pixels.visit([&](auto all) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::copy_n(&all[RandomKey(0)[i].below(pixels.shape().size()) * channels], channels,
                  &values[i * channels]);
    }
  });
  const std::vector<double> deviations = statistics.deviations();
  double least_error = HUGE_VAL;
  for (int attempt = 0; attempt < 8; ++attempt) {
    Recipe trial;
    for (int k = 0; k < phases_of_colours; ++k) {
      const auto pixel = values.subspan(RandomKey(1)[attempt][k].below(count) * channels, channels);
      trial.phases.push_back({{pixel.begin(), pixel.end()}});
    }
    double error = 0;
    for (int round = 0; round < 15; ++round) {
      const Image labels = classify(some, trial, statistics);
      std::vector<Phase> sums(phases_of_colours, {std::vector<double>(channels)});
      error = 0;
      for (std::int64_t i = 0; i < count * channels; ++i) {
        const auto [pixel, c] = std::div(i, channels);
        const int k = labels.values<std::uint8_t>()[pixel];
        sums[k].centre[c] += values[i];
        sums[k].share += 1.0 / channels;
        error += std::pow((values[i] - trial.phases[k].centre[c]) / deviations[c], 2);
      }
      for (int k = 0; k < phases_of_colours; ++k) {
        for (std::int64_t c = 0; c < channels && sums[k].share > 0; ++c) {
          trial.phases[k].centre[c] = sums[k].centre[c] / sums[k].share;
        }
      }
    }
    if (error < least_error) recipe = trial;
    least_error = std::min(error, least_error);
  }
}

/// The coarsest phase comes first, since its outline is then wholly its own field's.
void put_in_order(const TrainingSet& set, Recipe& recipe) {
  const Image labels = classify(set.images.front(), recipe, set.statistics);
  for (std::size_t k = 0; k < recipe.phases.size(); ++k) {
    const double chord = chord_length(mask_between(labels, k, k), StackKind::sections);
    recipe.phases[k].level = std::isnan(chord) ? 0 : chord;
  }
  std::ranges::stable_sort(recipe.phases, std::greater(), &Phase::level);
}

/// Empty if the pores are several labels.
std::optional<std::int64_t> phase_of_pores(const TrainingSet& set, const Image& pixels,
                                           const Recipe& recipe) {
  const Image labels = classify(pixels, recipe, set.statistics);
  const Mask pores = pool_pixels(set.pores);
  const auto is_pore = pores.values<std::uint8_t>();
  const std::int64_t phase =
      labels.values<std::uint8_t>()[std::ranges::find(is_pore, 1) - is_pore.begin()];
  const bool is_all =
      std::ranges::count(labels.values<std::uint8_t>(), phase) == std::ranges::count(is_pore, 1);
  return is_all ? std::optional(phase) : std::nullopt;
}

}  // namespace

Image classify(const Image& image, const Recipe& recipe, const ImageStatistics& statistics) {
  Image labels({.shape = image.shape()});
  const auto result = labels.values<std::uint8_t>();
  const std::vector<double> deviations = statistics.deviations();
  const std::int64_t channels = image.channels();
  image.visit([&](auto values) {
    parallel_blocks(std::ssize(result), [&](Range pixels) {
      for (std::int64_t i = pixels.begin; i < pixels.end; ++i) {
        const auto distance = [&](const Phase& phase) {
          double sum = 0;
          for (std::int64_t c = 0; c < channels; ++c) {
            sum += std::pow((values[i * channels + c] - phase.centre[c]) / deviations[c], 2);
          }
          return sum;
        };
        result[i] = std::ranges::min_element(recipe.phases, {}, distance) - recipe.phases.begin();
      }
    });
  });
  return labels;
}

Recipe find_phases(const TrainingSet& set) {
  const ImageStatistics& statistics = set.statistics;
  const Image pixels = pool_pixels(set.images);
  const bool has_labels =
      statistics.channels.size() == 1 && statistics.channels.front().has_labels();
  Recipe recipe;
  if (has_labels) {
    for (const double value : statistics.channels.front().levels)
      recipe.phases.push_back({{value}});
  } else if (statistics.pores) {
    recipe.phases = pore_and_solid(set);
    split_off_bright(pixels, statistics, recipe.phases);
  } else {
    cluster_colours(pixels, statistics, recipe);
  }
  for (const auto& [phase, count] :
       count_values(classify(pixels, recipe, statistics), most_labels)) {
    recipe.phases[static_cast<std::size_t>(phase)].share =
        static_cast<double>(count) / pixels.shape().size();
  }
  std::erase_if(recipe.phases, [](const Phase& phase) { return phase.share == 0; });
  if (recipe.phases.size() > 2 && (has_labels || !statistics.pores)) put_in_order(set, recipe);
  if (statistics.pores) recipe.pore_phase = phase_of_pores(set, pixels, recipe);
  if (!has_labels) {
    for (Phase& phase : recipe.phases) phase.tones.resize(statistics.channels.size());
  }
  return recipe;
}

std::vector<std::vector<ChannelStatistics>> values_by_phase(const TrainingSet& set,
                                                            const Recipe& recipe) {
  const Image pixels = pool_pixels(set.images);
  const Image labels = classify(pixels, recipe, set.statistics);
  const auto phases = labels.values<std::uint8_t>();
  const std::int64_t size = pixels.channels() * bytes_per_value(pixels.type());
  std::vector<std::vector<ChannelStatistics>> result;
  for (std::size_t phase = 0; phase < recipe.phases.size(); ++phase) {
    Image chosen({.shape = {1, 1, std::ranges::count(phases, phase)},
                  .channels = pixels.channels(),
                  .type = pixels.type()});
    auto next = chosen.bytes().begin();
    for (std::size_t i = 0; i < phases.size(); ++i) {
      if (phases[i] == phase) next = std::copy_n(&pixels.bytes()[i * size], size, next);
    }
    result.push_back(channel_statistics(chosen));
  }
  return result;
}

}  // namespace lithify::solid
