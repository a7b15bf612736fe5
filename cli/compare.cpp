#include "lithify/workflow/compare.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/commands.h"
#include "cli/common_arguments.h"
#include "cli/summary.h"
#include "cli/transport_arguments.h"

namespace lithify::cli {
namespace {

std::string number(double value) { return std::isnan(value) ? "-" : std::format("{:.4g}", value); }

std::string verdict_of(const ComparedProperty& property) {
  const std::int64_t missing = std::ssize(property.synthetic) - property.judgement.synthetic.count;
  std::string text(to_string(property.judgement.verdict));
  if (missing > 0) text += std::format(" (none in {} of {})", missing, property.synthetic.size());
  return text;
}

std::string table_of(const Comparison& comparison) {
  constexpr std::string_view columns = "{:<{}}  {:>10}  {:>10}  {:>10}  {:>7}  {}\n";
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
    text += std::format(
        columns, labels[i], width, number(judgement.real.mean), number(judgement.synthetic.mean),
        std::isfinite(difference) ? std::format("{:+.1f}%", 100 * difference) : "-",
        std::isnan(judgement.spreads) ? "-" : std::format("{:+.1f}", judgement.spreads),
        verdict_of(comparison.properties[i]));
  }
  return text;
}

std::string to_text(const CompareResult& result) {
  const Comparison& comparison = result.comparison;
  const Pieces& synthetic = comparison.synthetic_sections.count > 0 ? comparison.synthetic_sections
                                                                    : comparison.synthetic;
  Summary summary;
  summary.add("Real", "{} pieces of {}", comparison.real.count, to_string(comparison.real.shape));
  summary.add("Synthetic", "{} of {}{}", synthetic.count, to_string(synthetic.shape),
              result.real.kind == StackKind::volume ? "" : " in each plane");
  if (result.real.pore_rule) summary.add("Pore", "{}", *result.real.pore_rule);
  if (result.report) summary.add("Report", "{}", result.report->string());
  for (const std::string& warning : result.warnings) summary.add("Warning", "{}", warning);
  summary.add("Verdict", "{}. {}", to_string(comparison.outcome()), result.conclusion);
  return table_of(comparison) + '\n' + summary.text();
}

struct Inputs {
  std::filesystem::path real;
  std::vector<std::filesystem::path> synthetic;
  CompareOptions options;
  bool has_transport = true;
};

}  // namespace

Command compare_command() {
  const auto inputs = std::make_shared<Inputs>();
  CompareOptions& options = inputs->options;
  Command command{
      .name = "compare",
      .summary = "Say whether synthetic volumes are like a real rock, property by property",
      .arguments =
          {positional("REAL", inputs->real,
                      "A volume, or 2D images as a file or a folder. --region, --voxel-size, "
                      "--volume and --sections apply to it"),
           positional("SYNTHETIC", inputs->synthetic, "One or more volumes"),
           option("-o,--output", "HTML", options.report, "The report to write"),
           flag("--no-transport", inputs->has_transport, false,
                "Leave out formation factor and permeability, which take most of the time")},
      .run = [inputs](const Monitor& monitor) -> Output {
        if (!inputs->has_transport) inputs->options.transport.reset();
        const CompareResult result =
            compare(inputs->real, inputs->synthetic, inputs->options, monitor);
        return {to_json(result), to_text(result)};
      }};
  command.add(transport_arguments(options.transport));
  command.add(pore_arguments(options.pore_rule));
  command.add(sample_arguments(options.sample));
  command.add({option("--synthetic-pore", "dark|bright|VALUE", options.synthetic_pore,
                      parse_pore_phase, "Where it is not as in the real rock"),
               option("--synthetic-region", "Z0:Z1,Y0:Y1,X0:X1", options.synthetic_region,
                      parse_region, "Use only this part of each synthetic volume"),
               option("--downsample", "F", options.downsample,
                      "Reduce real sections as training did. Otherwise from the voxel sizes"),
               force_argument(options.overwrite), unused_seed_argument(),
               unused_device_argument()});
  return command;
}

}  // namespace lithify::cli
