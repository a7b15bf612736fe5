#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lithify/cluster/pca.h"
#include "lithify/cluster/typing.h"

namespace lithify {

/// An attribute that sets a cluster apart.
struct Trait {
  std::int64_t attribute = 0;  ///< Position in the model's scaling.
  double z_score = 0;          ///< The cluster's mean.
  double typical = 0;          ///< That mean in the attribute's own unit.
};

struct NodeSummary {
  std::int64_t count = 0;
  double count_share = 0;              ///< Of the typed pores.
  std::optional<double> area_share{};  ///< Of their area. Empty if areas are unknown.
  std::vector<Trait> traits{};         ///< Strongest first, and no two that say the same.
  Indices typical_rows{};  ///< Different pores from the central half, most central first.
};

struct Description {
  std::vector<NodeSummary> nodes;  ///< For each node of the model's tree.
  Pca pca;                         ///< Of the scaled attributes.
};

/// `areas` and `border` each have a value for each row of the table, or are null. A pore whose
/// border is 1 has been cut short, and is typical only where all are.
Description describe_types(const Typing& typing, const Numbers* areas, const Numbers* border);

}  // namespace lithify
