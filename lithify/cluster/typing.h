#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/cluster/points.h"
#include "lithify/cluster/type_model.h"
#include "lithify/core/monitor.h"
#include "lithify/core/table.h"

namespace lithify {

/// Divides a type or a super-cluster into `parts`, or with 1 folds it back.
struct Split {
  std::string name;
  std::int64_t parts = 2;
};

/// Reads "NAME=K".
Split parse_split(std::string_view text);

enum class TypingMethod {
  tuned,  ///< Balanced scaling and refined groups: repeatable on real rock.
  paper,  ///< Z-scores and one Ward tree, as published.
};

struct TypingOptions {
  TypingMethod method = TypingMethod::tuned;
  std::optional<std::int64_t> types{};  ///< Exactly this many super-clusters. Empty: self-tuned.
  std::vector<Split> splits{};          ///< Made in order, so one may name a result of another.
  std::uint64_t seed = 0;
};

/// Silhouettes, each empty where there is only one cluster.
struct CutScores {
  std::optional<double> super_clusters{};
  std::optional<double> adaptive_cut{};

  /// The cut at one height that makes every split of the adaptive one. Also empty if a saved model
  /// does not reach that deep.
  std::optional<double> single_cut{};
  std::optional<std::int64_t> single_cut_clusters{};
  std::optional<std::int64_t> sampled_rows{};  ///< Empty if the scores are exact.
};

struct Typing {
  TypeModel model{};
  Indices point_of_row{};  ///< -1 for a row that was not typed.
  Points raw{};            ///< The distinct rows that were.
  Points scaled{};
  Labels leaves{};  ///< For each point, its leaf of the model's tree.
  CutScores scores{};
  double linkage_seconds = 0;
  double curve_seconds = 0;

  /// For each row of the table, the position of its cluster in a cut of the model's tree, or -1.
  Labels labels_of_rows(const Cut& cut) const;
};

/// Clusters at least one row of a table by the named columns, whose cells in those rows are finite.
/// The result depends on neither the order of the rows nor the number of threads.
Typing find_types(const Table& table, const Texts& attributes, const Indices& rows,
                  const TypingOptions& options = {}, const Monitor& monitor = {});

/// Gives such rows the types of a model. Rows that it was made from get the type they had.
/// Of the options, only the splits and the seed are used.
Typing apply_types(const Table& table, TypeModel model, const Indices& rows,
                   const TypingOptions& options = {}, const Monitor& monitor = {});

}  // namespace lithify
