#include "lithify/workflow/pore_json.h"

#include <algorithm>

#include "lithify/workflow/pores.h"

namespace lithify {
namespace {

Json json_of_cluster(const PoresResult& result, std::int64_t node) {
  const TypeModel& model = result.typing.model;
  const NodeSummary& summary = result.description.nodes[node];
  Json traits = Json::array();
  for (const Trait& trait : summary.traits) {
    traits.push_back({{"attribute", model.scaling[trait.attribute].name},
                      {"z_score", trait.z_score},
                      {"typical", trait.typical}});
  }
  return {{"name", model.names[node]},
          {"count", summary.count},
          {"count_share", summary.count_share},
          {"area_share", or_null(summary.area_share)},
          {"stability", or_null(model.stability[node])},
          {"distinguishing_attributes", traits}};
}

Json json_of_sections(const PoresResult& result) {
  const Cut& types = result.typing.model.types;
  const Labels labels = result.typing.labels_of_rows(types);
  Json sections = Json::array();
  for (const PoreSection& section : result.sections) {
    Indices counts(types.size());
    for (const auto label : std::span(labels).subspan(section.first_row, section.pores.size())) {
      if (label >= 0) ++counts[label];
    }
    sections.push_back({{"name", section.name},
                        {"shape", json_of(section.pores.shape)},
                        {"pixel_size_um", or_null(section.pixel_size_um)},
                        {"sample_pixels", section.sample_pixels()},
                        {"pore_rule", section.rule},
                        {"porosity", porosity_of({&section, 1})},
                        {"pores_found", section.pores.size()},
                        {"type_counts", counts}});
  }
  return sections;
}

Json json_of_components(const Pca& pca, const Scaling& scaling) {
  Json components = Json::array();
  for (std::int64_t i = 0; i < std::min<std::int64_t>(3, pca.axes.size()); ++i) {
    Json loadings;
    for (std::size_t j = 0; j < scaling.size(); ++j) loadings[scaling[j].name] = pca.axes[i][j];
    components.push_back({{"variance_share", pca.variance_shares[i]}, {"loadings", loadings}});
  }
  return components;
}

}  // namespace

Json json_of(const SilhouetteCurve& curve) {
  return {{"clusters", curve.clusters},
          {"scores", curve.scores},
          {"sampled_rows", or_null(curve.sampled_rows)}};
}

std::string to_json(const PoresResult& result) {
  const Typing& typing = result.typing;
  const TypeModel& model = typing.model;
  Json json{{"inputs", result.inputs},
            {"pores_found", result.pores.rows()},
            {"pores_typed", typing.raw.total_weight()},
            {"min_area", or_null(result.min_area)},
            {"length_unit", result.length_unit.empty() ? Json() : Json(result.length_unit)}};
  if (!result.sections.empty()) {
    json["porosity"] = porosity_of(result.sections);
    json["border_pores"] = std::ranges::count(result.pores.numbers("border"), 1.0);
  }
  const Cut top = top_level(model);
  const Labels parents = label_nodes(model.tree, top);
  for (const std::int64_t node : model.types) {
    json["types"].push_back(json_of_cluster(result, node));
    json["types"].back()["super_cluster"] = model.names[top[parents[node]]];
  }
  for (const std::int64_t node : top)
    json["super_clusters"].push_back(json_of_cluster(result, node));

  const CutScores& scores = typing.scores;
  json["silhouette"] = or_null(scores.adaptive_cut);
  json["silhouettes"] = {{"super_clusters", or_null(scores.super_clusters)},
                         {"adaptive_cut", or_null(scores.adaptive_cut)},
                         {"single_cut", or_null(scores.single_cut)},
                         {"single_cut_clusters", or_null(scores.single_cut_clusters)},
                         {"sampled_rows", or_null(scores.sampled_rows)}};
  json["silhouette_curve"] = json_of(model.curve);
  for (const AttributeScale& scale : model.scaling) json["attributes"].push_back(scale.name);
  json["pca"] = json_of_components(result.description.pca, model.scaling);
  json["sections"] = json_of_sections(result);
  json["notes"] = result.notes;
  if (const auto& seconds = result.seconds) {
    json["seconds"] = {{"extraction", seconds->extraction},
                       {"attributes", seconds->attributes},
                       {"linkage", seconds->linkage},
                       {"silhouette_curve", seconds->silhouette_curve}};
  }
  return json_text(json);
}

}  // namespace lithify
