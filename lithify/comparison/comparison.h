#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lithify/comparison/copies.h"
#include "lithify/comparison/pieces.h"
#include "lithify/comparison/profile.h"
#include "lithify/comparison/verdict.h"

namespace lithify {

/// One side of a comparison, or one of several realisations.
struct Rock {
  std::string name;
  ImageSource values;
  StackKind kind = StackKind::volume;
  std::optional<PoreValues> pores{};  ///< Empty for all rocks or for none.
  /// Real sections of known planes, by their normal, each with the shape of `values`. If there are
  /// any, only those planes are compared.
  ByAxis<std::optional<ImageSource>> views{};
  std::vector<std::string> notes{};  ///< From reading it, for the report.

  bool has_views() const { return views.z || views.y || views.x; }
};

struct ComparedProperty {
  Quantity quantity;
  std::optional<Plane> plane{};  ///< Of the synthetic volumes, where the real rock is sections.
  std::vector<double> real{};    ///< By piece; NaN where undefined. Empty for a prediction.
  std::vector<double> synthetic{};
  Judgement judgement{};
};

/// With its plane, such as "Porosity in xz".
std::string label_of(const ComparedProperty& property);

/// The mean of the pieces' curves, and one standard deviation either side.
struct Band {
  std::vector<double> x{};
  std::vector<double> mean{};
  std::vector<double> deviation{};
};

struct ComparedCurve {
  CurveKind kind;
  std::optional<Plane> plane{};
  Band real{};
  Band synthetic{};
};

/// Larger rocks are cut, which keeps a comparison to a minute or two.
inline constexpr Shape largest_compared_piece{256, 256, 256};

/// The pieces that a side was cut into.
struct Pieces {
  Shape shape{};
  std::int64_t count = 0;
};

enum class Outcome {
  pass,
  inconclusive,  ///< Nothing differs, but something is uncertain or the pieces are too small.
  fail,
};

std::string_view to_string(Outcome outcome);

struct Comparison {
  Pieces real{};
  Pieces synthetic{};           ///< Of the volumes, also where the real rock is sections.
  Pieces synthetic_sections{};  ///< In each plane, where the real rock is sections.
  std::vector<ComparedProperty> properties{};
  std::vector<ComparedCurve> curves{};
  CopyCount copies{};
  bool has_copies = false;  ///< Enough were found to warn of.
  /// Only a few correlation lengths wide, and so varied that nearly any rock would match.
  bool has_small_pieces = false;

  std::int64_t count(Verdict verdict) const;
  Outcome outcome() const;
};

/// The synthetic rocks are volumes with the same channels as the real one and one voxel size, which
/// all rocks know if `options` are in micrometres. Throws InputError, before the long work, if a
/// rock is too small to cut into pieces or the job does not fit in memory.
Comparison compare_rocks(const Rock& real, std::span<const Rock> synthetic,
                         const ProfileOptions& options, const Monitor& monitor = {});

}  // namespace lithify
