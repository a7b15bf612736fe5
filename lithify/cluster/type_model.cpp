#include "lithify/cluster/type_model.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "lithify/cluster/refine.h"

namespace lithify {
namespace {

/// Stored in files, so it must never change.
std::uint64_t hash_of(std::span<const double> point) {
  RandomKey key(0);
  for (const double value : point) key = key[std::bit_cast<std::int64_t>(value)];
  return key.bits();
}

}  // namespace

Labels assign_leaves(const TypeModel& model, const Points& raw, const Points& scaled) {
  Labels leaves = Refiner(scaled).assign(model.centres).labels;
  for (std::int64_t i = 0; i < raw.size(); ++i) {
    const auto exception = model.exceptions.find(hash_of(raw[i]));
    if (exception != model.exceptions.end()) leaves[i] = exception->second;
  }
  return leaves;
}

void remember_leaves(TypeModel& model, const Points& raw, const Points& scaled,
                     const Labels& leaves) {
  model.centres = centres_of(scaled, leaves, model.tree.leaves());
  // Short numbers halve the file. The exceptions make up for any pore that this moves.
  for (double& value : model.centres.values) value = std::round(value * 1e4) / 1e4;
  const Labels nearest = Refiner(scaled).assign(model.centres).labels;
  for (std::int64_t i = 0; i < raw.size(); ++i) {
    if (nearest[i] != leaves[i]) model.exceptions[hash_of(raw[i])] = leaves[i];
  }
}

Cut top_level(const TypeModel& model) {
  const Labels types = label_nodes(model.tree, model.types);
  Cut top;
  for (const std::int64_t node : model.super_clusters) {
    const std::int64_t shown = types[node] < 0 ? node : model.types[types[node]];
    if (std::ranges::count(top, shown) == 0) top.push_back(shown);
  }
  return top;
}

}  // namespace lithify
