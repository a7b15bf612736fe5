#include "lithify/workflow/types_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/io/input_file.h"
#include "lithify/workflow/pore_json.h"

namespace lithify {
namespace {

constexpr std::string_view format_name = "lithify pore types";
constexpr std::size_t hash_digits = 16;

/// A fault in the file's contents, before the file's name is added.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require(bool holds, const char* otherwise) {
  if (!holds) throw Damage(otherwise);
}

template <class T>
std::optional<T> optional_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

Json json_of(const PoreExtraction& extraction) {
  const PoreSpaceOptions& space = extraction.space;
  Json pore;
  if (const auto& phase = space.rule.pore) {
    const double* const value = std::get_if<double>(&*phase);
    if (value) pore = std::format("{}", *value);
    if (!value) pore = std::get<PoreShade>(*phase) == PoreShade::dark ? "dark" : "bright";
  }
  return {{"pore", pore},
          {"threshold", or_null(space.rule.threshold)},
          {"classes", or_null(space.classes)},
          {"shale", space.shale},
          {"smooth", or_null(space.smoothing)},
          {"channel", or_null(extraction.sample.channel)},
          {"pixel_size_um", or_null(extraction.sample.voxel_size.value_or(VoxelSize{}).x)},
          {"throat_ratio", or_null(extraction.throat_ratio)},
          {"min_area", or_null(extraction.min_area)}};
}

PoreExtraction read_extraction(const Json& json) {
  PoreExtraction extraction;
  PoreSpaceOptions& space = extraction.space;
  if (const auto pore = optional_at<std::string>(json, "pore"))
    space.rule.pore = parse_pore_phase(*pore);
  space.rule.threshold = optional_at<double>(json, "threshold");
  space.classes = optional_at<std::int64_t>(json, "classes");
  space.shale = json.at("shale");
  space.smoothing = optional_at<std::int64_t>(json, "smooth");
  extraction.sample.channel = optional_at<std::int64_t>(json, "channel");
  if (const auto size = optional_at<double>(json, "pixel_size_um")) {
    require(*size > 0, "its pixel size is not positive");
    extraction.sample.voxel_size = VoxelSize{size, size, size};
  }
  extraction.throat_ratio = optional_at<double>(json, "throat_ratio");
  extraction.min_area = optional_at<double>(json, "min_area");
  try {
    check_options(extraction);
  } catch (const InputError& error) {
    throw Damage(error.what());
  }
  return extraction;
}

Json json_of_nodes(const TypeModel& model) {
  const Tree& tree = model.tree;
  Texts exceptions(tree.leaves());
  for (const auto& [hash, leaf] : model.exceptions)
    exceptions[leaf] += std::format("{:016x}", hash);
  Json nodes = Json::array();
  for (std::int64_t i = 0; i < tree.nodes(); ++i) {
    Json node{{"name", model.names[i]}, {"stability", or_null(model.stability[i])}};
    if (tree.is_leaf(i)) {
      node["centre"] = Numbers(model.centres[i].begin(), model.centres[i].end());
      node["exceptions"] = exceptions[i];
    } else {
      node["children"] = Indices{tree[i].left, tree[i].right};
      node["height"] = tree[i].height;
    }
    nodes.push_back(std::move(node));
  }
  return nodes;
}

void read_leaf(const Json& node, TypeModel& model) {
  const auto leaf = static_cast<std::int32_t>(model.centres.size());
  const auto centre = node.at("centre").get<Numbers>();
  require(centre.size() == model.scaling.size(), "a centre does not match the attributes");
  model.centres.push_back(centre);
  const auto hashes = node.at("exceptions").get<std::string>();
  require(hashes.size() % hash_digits == 0, "a list of exceptions is cut short");
  for (std::size_t i = 0; i < hashes.size(); i += hash_digits) {
    std::uint64_t hash = 0;
    const char* const end = hashes.data() + i + hash_digits;
    require(std::from_chars(&hashes[i], end, hash, 16).ptr == end,
            "an exception is not hexadecimal");
    model.exceptions[hash] = leaf;
  }
}

void read_nodes(const Json& nodes, TypeModel& model) {
  require(nodes.is_array() && nodes.size() % 2 == 1, "its nodes are not a tree");
  model.centres.dimensions = std::ssize(model.scaling);
  std::set<std::int64_t> orphans;
  for (const Json& node : nodes) {
    const std::int64_t number = std::ssize(model.names);
    model.names.push_back(node.at("name"));
    model.stability.push_back(optional_at<double>(node, "stability"));
    if (number <= std::ssize(nodes) / 2) {
      read_leaf(node, model);
    } else {
      const Json& children = node.at("children");
      const Merge merge{children.at(0), children.at(1), node.at("height")};
      require(orphans.erase(merge.left) + orphans.erase(merge.right) == 2,
              "its nodes are not a tree");
      model.tree.merges.push_back(merge);
    }
    orphans.insert(number);
  }
}

bool is_partition(const Tree& tree, const Cut& cut) {
  const Numbers leaves_under = sum_upwards(tree, Numbers(tree.leaves(), 1));
  double covered = 0;
  for (const std::int64_t node : cut) {
    if (node < 0 || node >= tree.nodes()) return false;
    covered += leaves_under[node];
  }
  return covered == leaves_under.back() && std::ranges::count(label_leaves(tree, cut), -1) == 0;
}

void read_cut(const Json& json, TypeModel& model) {
  model.super_clusters = json.at("super_clusters").get<Cut>();
  for (const Json& type : json.at("types")) model.types.push_back(type.at("node"));
  require(is_partition(model.tree, model.super_clusters) && is_partition(model.tree, model.types),
          "its types leave out some pores or hold some twice");
  std::set<std::string> names;
  for (std::size_t i = 0; i < model.types.size(); ++i) {
    const std::string& name = model.names[model.types[i]] = json.at("types").at(i).at("name");
    require(!name.empty(), "a type has no name");
    if (!names.insert(name).second) throw Damage(std::format("two types are named '{}'", name));
  }
}

TypesFile read_contents(const Json& json) {
  TypesFile file{.extraction = read_extraction(json.at("extraction")),
                 .length_unit = json.at("length_unit")};
  require(file.length_unit.empty() || is_one_of(file.length_unit, "um px"),
          "its length_unit is neither um nor px");
  TypeModel& model = file.model;
  for (const Json& scale : json.at("scaling")) {
    const AttributeScale& added = model.scaling.emplace_back(
        AttributeScale{scale.at("attribute"), optional_at<double>(scale, "log_offset"),
                       scale.at("mean"), scale.at("deviation"), scale.at("weight")});
    require(added.deviation > 0 && added.log_offset.value_or(1) > 0 && added.weight >= 0,
            "a scale is not positive");
  }
  require(!model.scaling.empty(), "it has no attributes");
  read_nodes(json.at("nodes"), model);
  read_cut(json, model);
  model.deepest_single_cut = json.at("deepest_single_cut");
  const Json& curve = json.at("silhouette_curve");
  model.curve = {curve.at("clusters").get<Indices>(), curve.at("scores").get<Numbers>(),
                 optional_at<std::int64_t>(curve, "sampled_rows")};
  require(model.curve.clusters.size() == model.curve.scores.size(),
          "its silhouette curve is incomplete");
  return file;
}

}  // namespace

std::string to_json(const TypesFile& file) {
  const TypeModel& model = file.model;
  Json json{{"format", format_name}, {"version", types_format_version}};
  for (const std::int64_t node : model.types) {
    json["types"].push_back({{"name", model.names[node]}, {"node", node}});
  }
  json["super_clusters"] = model.super_clusters;
  json["extraction"] = json_of(file.extraction);
  json["length_unit"] = file.length_unit;
  json["silhouette_curve"] = json_of(model.curve);
  json["deepest_single_cut"] = model.deepest_single_cut;
  for (const AttributeScale& scale : model.scaling) {
    json["scaling"].push_back({{"attribute", scale.name},
                               {"log_offset", or_null(scale.log_offset)},
                               {"mean", scale.mean},
                               {"deviation", scale.deviation},
                               {"weight", scale.weight}});
  }
  json["nodes"] = json_of_nodes(model);
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

TypesFile read_types_file(const std::filesystem::path& path) {
  const InputFile file(path);
  try {
    const Json json = Json::parse(file.read_text(0, file.size()));
    if (!json.is_object() || json.value("format", "") != format_name) {
      throw InputError("{} is not a types.json from lithify pores", file.name());
    }
    if (const std::int64_t version = json.at("version"); version > types_format_version) {
      throw InputError(
          "{} has format version {}, but this Lithify reads up to version {}. Update Lithify",
          file.name(), version, types_format_version);
    }
    return read_contents(json);
  } catch (const Json::exception& error) {
    file.refuse_as_damaged(error.what());
  } catch (const Damage& damage) {
    file.refuse_as_damaged(damage.what());
  }
}

}  // namespace lithify
