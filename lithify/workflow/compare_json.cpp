#include "lithify/workflow/compare.h"
#include "lithify/workflow/json.h"

namespace lithify {
namespace {

Json json_of(const std::optional<Plane>& plane) {
  return plane ? Json(axes_of(*plane).name) : Json();
}

Json json_of(const ComparedFile& file) {
  return {{"file", file.name},
          {"shape", json_of(file.shape)},
          {"kind", to_string(file.kind)},
          {"voxel_size_um", json_of(file.voxel_size)},
          {"pore_rule", or_null(file.pore_rule)}};
}

Json json_of(const Pieces& pieces) {
  return pieces.count == 0 ? Json()
                           : Json{{"shape", json_of(pieces.shape)}, {"count", pieces.count}};
}

Json json_of(const Sampled& sampled, const std::vector<double>& values) {
  if (values.empty()) return {};
  return {{"mean", sampled.mean}, {"low", sampled.low}, {"high", sampled.high}, {"values", values}};
}

Json json_of(const ComparedProperty& property) {
  const Judgement& judgement = property.judgement;
  return {{"key", property.quantity.key},
          {"label", property.quantity.label},
          {"unit", property.quantity.unit},
          {"group", property.quantity.group},
          {"plane", json_of(property.plane)},
          {"is_logarithmic", property.quantity.is_logarithmic},
          {"verdict", to_string(judgement.verdict)},
          {"difference", judgement.difference()},
          {"spreads", judgement.spreads},
          {"real", json_of(judgement.real, property.real)},
          {"synthetic", json_of(judgement.synthetic, property.synthetic)}};
}

Json json_of(const Band& band) {
  if (band.x.empty()) return {};
  return {{"x", band.x}, {"mean", band.mean}, {"deviation", band.deviation}};
}

Json json_of(const ComparedCurve& curve) {
  return {{"key", curve.kind.key},
          {"label", curve.kind.label},
          {"x_label", curve.kind.x_label},
          {"y_label", curve.kind.y_label},
          {"plane", json_of(curve.plane)},
          {"real", json_of(curve.real)},
          {"synthetic", json_of(curve.synthetic)}};
}

template <class T>
Json list_of(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

std::string to_json(const CompareResult& result) {
  const Comparison& comparison = result.comparison;
  return json_text({
      {"verdict", to_string(comparison.outcome())},
      {"conclusion", result.conclusion},
      {"warnings", result.warnings},
      {"notes", result.notes},
      {"report", result.report ? Json(result.report->string()) : Json()},
      {"real", json_of(result.real)},
      {"synthetic", list_of(result.synthetic)},
      {"pieces",
       {{"real", json_of(comparison.real)},
        {"synthetic", json_of(comparison.synthetic)},
        {"synthetic_sections", json_of(comparison.synthetic_sections)}}},
      {"copies",
       {{"found", comparison.has_copies},
        {"patches_examined", comparison.copies.examined},
        {"patches_copied", comparison.copies.copied}}},
      {"properties", list_of(comparison.properties)},
      {"curves", list_of(comparison.curves)},
  });
}

}  // namespace lithify
