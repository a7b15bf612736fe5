#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "lithify/core/image_source.h"

namespace lithify {

/// An image with at most this many different values holds labels, not shades of gray.
inline constexpr std::size_t most_labels = 16;

struct ValueCount {
  double value = 0;
  std::int64_t count = 0;
};

/// The different values over all channels, ascending. Empty if there are more than `most`, which
/// is usually known at once, or if one is NaN.
std::vector<ValueCount> count_values(const ImageSource& source, std::size_t most,
                                     const Monitor& monitor = {});

/// Low and high, if the image has one channel and exactly two different values.
std::optional<std::array<double, 2>> two_values(const Image& image);

/// The least and greatest finite value over all channels. NaN twice if there is none.
std::array<double, 2> value_range(const ImageSource& source, const Monitor& monitor = {});

/// How many values are NaN or infinite.
std::int64_t count_undefined(const ImageSource& source, const Monitor& monitor = {});

/// The same values, unscaled. A float32 image is returned as it is, sharing its values.
Image to_float32(const Image& image);

/// Some of the channels; all of them share their values. Throws InputError if one does not exist.
Image channels(const Image& image, Range range);
inline Image channel(const Image& image, std::int64_t index) {
  return channels(image, {index, index + 1});
}

/// Whether every pixel has the same value in all its channels, as gray saved as RGB does.
bool channels_are_equal(const Image& image);

}  // namespace lithify
