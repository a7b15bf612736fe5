#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "lithify/core/image_source.h"
#include "lithify/image/mask.h"
#include "lithify/image/values.h"

namespace lithify {

/// Above this share, the rarer of two values is not taken for pore without being told.
inline constexpr double largest_assumed_porosity = 0.4;

enum class PoreShade { dark, bright };

/// A shade, or the exact value that pores have.
using PorePhase = std::variant<PoreShade, double>;

/// Reads "dark", "bright" or a number. Throws InputError for anything else.
PorePhase parse_pore_phase(std::string_view text);

/// What the user has said about which voxels are pore.
struct PoreRule {
  std::optional<PorePhase> pore{};    ///< From --pore.
  std::optional<double> threshold{};  ///< From --threshold. Dark is at or below it.
};

/// Which values of an image are pore.
struct PoreValues {
  std::string rule;                    ///< For the user, such as "value 0, the rarer of the two".
  std::optional<double> pore_value{};  ///< Where the pores are one value.
  std::optional<double> threshold{};   ///< Where they are one side of a threshold,
  PoreShade shade = PoreShade::dark;   ///< and which side.
  std::vector<ValueCount> labels{};    ///< Empty for gray, and where True is taken for pore.
};

struct Segmentation : PoreValues {
  Mask pores;
};

/// Decides that for the whole of an image with one channel. Unless the rule says otherwise they are
/// True in a boolean image, the rarer value in any other two-valued one, and the dark class of
/// Otsu's threshold in a gray one. Among labels, dark is the lowest and bright the highest.
///
/// Throws InputError rather than guess: for several labels or a rarer value that covers over 40%
/// without a rule, for a blank image, for several channels, and for NaN or infinite values.
PoreValues choose_pore_values(const ImageSource& image, const PoreRule& rule = {},
                              const Monitor& monitor = {});

/// The pores of that image, or of any part of it.
Mask mark_pores(const Image& image, const PoreValues& values);

/// Both of these steps.
Segmentation segment(const Image& image, const PoreRule& rule = {});

}  // namespace lithify
