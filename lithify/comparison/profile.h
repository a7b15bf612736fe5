#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lithify/core/image.h"
#include "lithify/image/segmentation.h"
#include "lithify/image/stack_kind.h"
#include "lithify/transport/transport.h"

namespace lithify {

/// What a number is.
struct Quantity {
  std::string key;  ///< Such as "chord_length_z".
  std::string label;
  std::string unit{};
  std::string group{};
  bool is_logarithmic = false;  ///< It varies by factors, so its logarithm is compared.
  bool needs_volume = false;    ///< No section shows it.
};

struct Reading {
  Quantity quantity;
  double value = 0;  ///< NaN where undefined.
};

struct CurveKind {
  std::string key;
  std::string label;
  std::string x_label;
  std::string y_label;
  bool needs_volume = false;
};

/// Beyond its ends, a curve keeps its first and last value.
struct Curve {
  CurveKind kind;
  std::vector<double> x{};  ///< Ascending.
  std::vector<double> y{};
};

/// All that is compared of one piece of rock.
struct Profile {
  std::vector<Reading> readings{};
  std::vector<Curve> curves{};
};

/// Profiles that share these, and a kind, list the same things in the same order.
struct ProfileOptions {
  bool in_micrometres = false;   ///< Otherwise in voxels.
  bool has_shades = false;       ///< Gray or colour: the values themselves are compared.
  std::vector<double> phases{};  ///< Labels whose fractions are compared.
  std::optional<TransportOptions> transport{};  ///< For volumes.
};

/// Without `pores`, only the values are described.
Profile profile_of(const Image& piece, StackKind kind, const std::optional<PoreValues>& pores,
                   const ProfileOptions& options, const Monitor& monitor = {});

}  // namespace lithify
