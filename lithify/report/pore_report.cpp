// The page gets a summary of each node of the model's tree, a histogram of each leaf, and each
// pore's leaf and outline. Any cut that the user makes is a sum over those.

#include "lithify/report/pore_report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lithify/core/parallel.h"
#include "lithify/io/jpeg_encoder.h"
#include "lithify/pores/attributes.h"
#include "lithify/report/page.h"

namespace lithify {
namespace {

using nlohmann::json;
using Integers = std::vector<std::int32_t>;

constexpr std::int64_t histogram_bins = 36;
constexpr std::int64_t scatter_points = 6000;
constexpr std::int64_t shown_components = 3;

std::int32_t thousandths(double value) {
  return static_cast<std::int32_t>(std::lround(std::clamp(value, -2e6, 2e6) * 1000));
}

json describe_nodes(const Description& description) {
  json nodes = json::array();
  for (const NodeSummary& node : description.nodes) {
    json traits = json::array();
    for (const Trait& trait : node.traits) {
      traits.push_back(
          {{"attribute", trait.attribute}, {"z", trait.z_score}, {"typical", trait.typical}});
    }
    nodes.push_back({{"count", node.count},
                     {"countShare", node.count_share},
                     {"areaShare", node.area_share.value_or(NAN)},
                     {"traits", traits},
                     {"typicalRows", node.typical_rows}});
  }
  return nodes;
}

int length_power(std::string_view name) {
  const auto found = std::ranges::find(pore_attributes(), name, &PoreAttribute::name);
  return found == pore_attributes().end() ? 0 : found->length_power;
}

/// Adds the counts by attribute, leaf and bin, and returns the attributes with their bins' edges.
json add_histograms(Page& page, const Typing& typing) {
  const Points& raw = typing.raw;
  Texts names;
  for (const AttributeScale& scale : typing.model.scaling) names.push_back(scale.name);
  // Whatever scaling made the types, long tails are unreadable on a plain axis.
  const Scaling axes = fit_balanced_scaling(raw, names);
  const std::int64_t leaves = typing.model.tree.leaves();
  Integers counts(raw.dimensions * leaves * histogram_bins);
  std::vector<Numbers> edges(raw.dimensions);
  parallel_for(raw.dimensions, [&](std::int64_t j) {
    Numbers z(raw.size());
    for (std::int64_t i = 0; i < raw.size(); ++i) z[i] = axes[j].z_score(raw[i][j]);
    const auto [low, high] = std::ranges::minmax(z);
    const double width = (high > low ? high - low : 1) / histogram_bins;
    for (std::int64_t i = 0; i < raw.size(); ++i) {
      const auto bin =
          std::min(histogram_bins - 1, static_cast<std::int64_t>((z[i] - low) / width));
      counts[(j * leaves + typing.leaves[i]) * histogram_bins + bin] +=
          static_cast<int>(raw.weights[i]);
    }
    for (std::int64_t i = 0; i <= histogram_bins; ++i) {
      edges[j].push_back(axes[j].value_at(low + width * i));
    }
  });
  page.add_integers("histograms", counts);

  json attributes = json::array();
  for (std::size_t j = 0; j < names.size(); ++j) {
    attributes.push_back({{"name", names[j]},
                          {"lengthPower", length_power(names[j])},
                          {"logOffset", axes[j].log_offset.value_or(NAN)},
                          {"edges", edges[j]}});
  }
  return attributes;
}

/// Adds the leaf and the coordinates of a sample of points, and returns the components.
json add_scatter(Page& page, const Typing& typing, const Pca& pca) {
  const std::int64_t components = std::min(shown_components, pca.axes.size());
  Subset sample = draw_rows(typing.scaled, scatter_points, RandomKey(0));
  // A small cluster, such as a few giant pores, must not drop out of the picture.
  std::vector<bool> shown(typing.model.tree.leaves());
  for (const std::int32_t leaf : sample.pick(typing.leaves)) shown[leaf] = true;
  for (std::int64_t i = 0; i < typing.scaled.size(); ++i) {
    if (shown[typing.leaves[i]]) continue;
    shown[typing.leaves[i]] = true;
    sample.points.push_back(typing.scaled[i]);
    sample.source.push_back(i);
  }
  const Points projected = project(sample.points, pca, components);
  Integers values;
  for (std::int64_t i = 0; i < projected.size(); ++i) {
    values.push_back(typing.leaves[sample.source[i]]);
    for (std::int64_t j = 0; j < shown_components; ++j) {
      values.push_back(j < components ? thousandths(projected[i][j]) : 0);
    }
  }
  page.add_integers("scatter", values);

  json axes = json::array();
  for (std::int64_t j = 0; j < components; ++j) {
    axes.push_back({{"share", pca.variance_shares[j]},
                    {"loadings", Numbers(pca.axes[j].begin(), pca.axes[j].end())}});
  }
  return axes;
}

/// For each pore: its number of runs, then each run as steps from the one before.
Integers outlines_of(std::span<const PoreSection> sections) {
  Integers values;
  Run last;
  for (const PoreSection& section : sections) {
    for (std::int64_t i = 0; i < section.pores.size(); ++i) {
      values.push_back(static_cast<std::int32_t>(section.pores[i].size()));
      for (const Run& run : section.pores[i]) {
        values.insert(values.end(), {run.y - last.y, run.begin - last.begin, run.end - last.end});
        last = run;
      }
    }
  }
  return values;
}

json add_sections(Page& page, const PoreReport& report) {
  json sections = json::array();
  if (report.sections.empty()) return sections;
  Texts pictures(report.sections.size());
  parallel_for(std::ssize(pictures), [&](std::int64_t i) {
    if (const auto& picture = report.sections[i].picture) pictures[i] = encode_jpeg(*picture);
  });
  for (const PoreSection& section : report.sections) {
    const std::size_t i = sections.size();
    if (section.picture) page.add_picture(std::format("picture-{}", i), pictures[i]);
    sections.push_back({{"firstRow", section.first_row},
                        {"hasPicture", section.picture.has_value()},
                        {"reduction", section.reduction}});
  }
  page.add_integers("outlines", outlines_of(report.sections));

  Integers values;
  for (const std::int64_t point : report.typing->point_of_row) {
    values.push_back(point < 0 ? -1 : report.typing->leaves[point]);
  }
  page.add_integers("leaves", values);
  for (const std::string_view name : {"axis_ratio", "solidity", "border"}) {
    std::ranges::transform(report.pores->numbers(name), values.begin(), thousandths);
    page.add_integers(name, values);
  }
  return sections;
}

}  // namespace

std::string to_html(const PoreReport& report) {
  Page page("pores");
  page.add_json("summary", report.summary_json);
  page.add_json("types", report.types_json);
  json views;
  views["isApplied"] = report.is_applied;
  views["nodes"] = describe_nodes(*report.description);
  views["attributes"] = add_histograms(page, *report.typing);
  views["components"] = add_scatter(page, *report.typing, report.description->pca);
  views["sections"] = add_sections(page, report);
  page.add_json("views", views.dump(-1, ' ', false, json::error_handler_t::replace));
  for (const std::string_view part :
       {"cut", "shapes", "section", "dendrogram", "types", "charts", "main"}) {
    page.add_script(std::format("pores_{}.js", part));
  }
  return page.html();
}

}  // namespace lithify
