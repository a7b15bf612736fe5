#include "cli/comparison_text.h"

#include <algorithm>
#include <cmath>

namespace lithify::cli {
namespace {

std::string number(double value) { return std::isnan(value) ? "-" : std::format("{:.4g}", value); }

/// Such as "0.196 +/- 0.008". A geometric mean gets half of its range.
std::string mean_and_spread(const Sampled& values) {
  if (values.count < 2) return number(values.mean);
  return std::format("{:.4g} +/- {:<7.2g}", values.mean, (values.high - values.low) / 2);
}

std::string verdict_of(const ComparedProperty& property) {
  const std::int64_t missing = std::ssize(property.synthetic) - property.judgement.synthetic.count;
  std::string text(to_string(property.judgement.verdict));
  if (missing > 0) text += std::format(" (none in {} of {})", missing, property.synthetic.size());
  return text;
}

std::string table_of(const Comparison& comparison) {
  constexpr std::string_view columns = "{:<{}}  {:>22}  {:>22}  {:>10}  {:>7}  {}\n";
  std::vector<std::string> labels;
  for (const ComparedProperty& property : comparison.properties) {
    const std::string& unit = property.quantity.unit;
    labels.push_back(label_of(property) + (unit.empty() ? "" : std::format(" ({})", unit)));
  }
  const std::size_t width = std::ranges::max(labels, {}, &std::string::size).size();
  std::string text =
      std::format(columns, "", width, "Real", "Synthetic", "Difference", "Spreads", "Verdict");
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Judgement& judgement = comparison.properties[i].judgement;
    const double difference = judgement.difference();
    text +=
        std::format(columns, labels[i], width, mean_and_spread(judgement.real),
                    mean_and_spread(judgement.synthetic),
                    std::isfinite(difference) ? std::format("{:+.1f}%", 100 * difference) : "-",
                    std::isnan(judgement.spreads) ? "-" : std::format("{:+.1f}", judgement.spreads),
                    verdict_of(comparison.properties[i]));
  }
  return text;
}

}  // namespace

std::string to_text(const CompareResult& result, Summary summary) {
  const Comparison& comparison = result.comparison;
  const Pieces& synthetic = comparison.synthetic_sections.count > 0 ? comparison.synthetic_sections
                                                                    : comparison.synthetic;
  summary.add("Real", "{} pieces of {}", comparison.real.count, to_string(comparison.real.shape));
  summary.add("Synthetic", "{} of {}{}", synthetic.count, to_string(synthetic.shape),
              result.real.kind == StackKind::volume ? "" : " in each plane");
  if (result.real.pore_rule) summary.add("Pore", "{}", *result.real.pore_rule);
  if (result.report) summary.add("Report", "{}", result.report->string());
  for (const std::string& warning : result.warnings) summary.add("Warning", "{}", warning);
  summary.add("Verdict", "{}. {}", to_string(comparison.outcome()), result.conclusion);
  return table_of(comparison) + '\n' + summary.text();
}

}  // namespace lithify::cli
