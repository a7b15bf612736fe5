#include "lithify/io/summary_rows.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "lithify/core/median.h"
#include "lithify/core/parallel.h"
#include "lithify/core/words.h"
#include "lithify/io/cell_value.h"

namespace lithify {
namespace {

constexpr double highest_chance = 1e-5;  // That a pore is taken for a statistic.

/// The column of a row's label, or the row's width if it has none.
std::size_t label_column(const Record& row) {
  return std::ranges::find_if(row.cells, is_summary_label) - row.cells.begin();
}

/// For a `run` of labelled rows with a row of measurements beside it.
bool is_summary(std::span<const Record> run, const Record& neighbour) {
  std::set<std::string_view> labels;
  for (const Record& row : run) labels.insert(row[label_column(row)]);
  if (run.size() > 1) return labels.size() == run.size();
  const std::string_view beside = neighbour[label_column(run.front())];
  return is_number(beside) || is_missing(beside) || lower_case(*labels.begin()).ends_with("total");
}

/// The worth of the last digit of a number, and at most 1.
double last_digit(double value) {
  if (value == 0) return 1;
  double unit = std::min(1.0, std::pow(10, std::floor(std::log10(std::abs(value)))));
  while (unit > 1e-9 * std::abs(value) && std::abs(std::remainder(value, unit)) > 1e-5 * unit) {
    unit /= 10;
  }
  return unit;
}

/// Of the first rows of a column.
struct Statistics {
  Numbers values;
  double sum = 0;
  double squares = 0;  ///< About the mean.

  explicit Statistics(std::span<const double> cells) : values(cells.begin(), cells.end()) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    for (const double value : values) sum += value;
    for (const double value : values) squares += (value - mean()) * (value - mean());
  }

  double count() const { return static_cast<double>(values.size()); }
  double mean() const { return sum / count(); }

  /// About the chance that a pore is as near to the mean, the deviation or the sum as `value` is
  /// allowed to be. Empty if it is none of them.
  std::optional<double> chance_of(double value) const {
    const double digit = last_digit(value);
    const double deviation = std::sqrt(squares / count());
    const auto is = [&](double statistic, double error) {
      return std::abs(value - statistic) <= error;
    };
    if (!is(mean(), digit) && !is(std::sqrt(squares / (count() - 1)), digit) &&
        !is(deviation, digit) && !is(sum, digit * std::sqrt(count()))) {
      return std::nullopt;
    }
    return 2 * digit / std::max(deviation + std::abs(value - mean()), 2 * digit);
  }
};

class Tail {
 public:
  /// The rows from `start` on, seen as statistics of those above.
  Tail(const Table& table, std::int64_t start) : start_(start) {
    for (const Column& column : table.columns) {
      if (!column.is_numeric()) continue;
      // Row numbers and the number of the sample run on through the statistics.
      const Numbers& cells = column.numbers();
      const double step = cells[1] - cells[0];
      const auto breaks = [&](double a, double b) { return b - a != step; };
      const auto above = std::span(cells).first(start);
      if ((step == 0 || step == 1) && std::ranges::adjacent_find(above, breaks) == above.end())
        continue;
      columns_.push_back(&cells);
    }
  }

  bool is_moment(std::int64_t row) {
    double chance = 1;
    return all_cells(row,
                     [&](const Statistics& above, double value) {
                       const auto own = above.chance_of(value);
                       chance *= own.value_or(1);
                       return own.has_value();
                     }) &&
           chance < highest_chance;
  }

  /// The minimum, the maximum, the median or the count. A pore can be one of those too.
  bool is_order_statistic(std::int64_t row) {
    const auto is = [&](const std::function<double(Numbers&)>& statistic) {
      return all_cells(row, [&](Statistics& above, double value) {
        return std::abs(statistic(above.values) - value) <= last_digit(value);
      });
    };
    return is([](const Numbers& values) { return std::ranges::min(values); }) ||
           is([](const Numbers& values) { return std::ranges::max(values); }) ||
           is([](const Numbers& values) { return static_cast<double>(values.size()); }) ||
           is([](Numbers& values) {
             const double upper = median_of(values);
             const auto lower = std::span(values).first(divide_up(std::ssize(values), 2));
             return (std::ranges::max(lower) + upper) / 2;
           });
  }

  /// Whether the row is the minimum or the maximum, to more digits than two pores would both be.
  bool is_extreme(std::int64_t row, bool is_maximum) {
    double chance = 1;
    return all_cells(row,
                     [&](const Statistics& above, double value) {
                       const auto [least, most] = std::ranges::minmax(above.values);
                       const double digit = last_digit(value);
                       chance *= 2 * digit / std::max(most - least, 2 * digit);
                       return std::abs((is_maximum ? most : least) - value) <= digit / 2;
                     }) &&
           chance * chance < highest_chance;
  }

 private:
  bool all_cells(std::int64_t row, const std::function<bool(Statistics&, double)>& test) {
    return std::ranges::all_of(columns_, [&](const Numbers* cells) {
      if (std::isnan((*cells)[row])) return true;
      Statistics& above = above_.try_emplace(cells, std::span(*cells).first(start_)).first->second;
      return above.count() > 1 && test(above, (*cells)[row]);
    });
  }

  std::int64_t start_;
  std::vector<const Numbers*> columns_;
  std::map<const Numbers*, Statistics> above_;  // Made when needed: most rows fail in one column.
};

}  // namespace

std::vector<bool> labelled_summaries(std::span<const Record> rows) {
  const std::int64_t count = std::ssize(rows);
  std::vector<char> has_label(count);
  const auto find_labels = [&](Range block) {
    for (std::int64_t i = block.begin; i < block.end; ++i) {
      has_label[i] = static_cast<char>(label_column(rows[i]) < rows[i].cells.size());
    }
  };
  parallel_blocks(count, find_labels, 1024);

  std::vector<bool> summaries(count);
  bool labels_are_data = false;
  for (auto next = has_label.begin(); next != has_label.end();) {
    const auto first = std::find(next, has_label.end(), 1);
    next = std::find(first, has_label.end(), 0);
    const Range run{first - has_label.begin(), next - has_label.begin()};
    if (run.size() == 0 || run.size() == count) break;
    const bool closes_table = run.end == count;
    if ((closes_table && !labels_are_data) ||
        is_summary(rows.subspan(run.begin, run.size()), rows[closes_table ? 0 : run.end])) {
      std::fill_n(summaries.begin() + run.begin, run.size(), true);
    } else {
      labels_are_data = true;
    }
  }
  if (labels_are_data) summaries.assign(count, false);
  return summaries;
}

std::int64_t rows_before_statistics(const Table& table) {
  constexpr std::int64_t fewest_above = 5;
  constexpr std::int64_t most_statistics = 12;
  const std::int64_t rows = table.rows();
  for (auto start = std::max(fewest_above, rows - most_statistics); start < rows; ++start) {
    Tail tail(table, start);
    bool has_minimum = false;
    bool has_maximum = false;
    for (std::int64_t row = start; row < rows; ++row) {
      if (tail.is_moment(row)) return start;
      if (!tail.is_order_statistic(row)) break;
      has_minimum = has_minimum || tail.is_extreme(row, false);
      has_maximum = has_maximum || tail.is_extreme(row, true);
      if (has_minimum && has_maximum && row == rows - 1) return start;
    }
  }
  return rows;
}

}  // namespace lithify
