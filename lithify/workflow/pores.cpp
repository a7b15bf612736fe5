#include "lithify/workflow/pores.h"

#include <algorithm>
#include <set>

#include "lithify/core/error.h"
#include "lithify/core/stopwatch.h"
#include "lithify/core/words.h"
#include "lithify/pores/attributes.h"
#include "lithify/workflow/noting.h"
#include "lithify/workflow/pore_table.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

bool says_which_is_pore(const PoreSpaceOptions& space) {
  return space.rule.pore || space.rule.threshold || space.classes || space.shale;
}

void check_call(const std::vector<fs::path>& inputs, const PoresOptions& options) {
  if (inputs.empty()) throw InputError("give at least one image or a table");
  const PoreExtraction& extraction = options.extraction;
  check_options(extraction);
  if (options.apply && (options.typing.types || options.typing.method != TypingOptions().method ||
                        !options.columns.empty())) {
    throw InputError(
        "--apply brings its own types, so it cannot go with --types, --preset or --columns");
  }
  if (std::set(options.columns.begin(), options.columns.end()).size() < options.columns.size()) {
    throw InputError("--columns names a column twice");
  }
  const auto table = std::ranges::find_if(inputs, is_table_file);
  if (table == inputs.end()) return;
  if (inputs.size() > 1) {
    throw InputError("{} is a table, so it must be the only input", table->string());
  }
  const SampleOptions& sample = extraction.sample;
  if (says_which_is_pore(extraction.space) || extraction.space.smoothing ||
      extraction.throat_ratio || sample.voxel_size || sample.channel || sample.mask ||
      sample.region != Region{}) {
    throw InputError("{} is a table, so the options for finding pores in an image do not apply",
                     table->string());
  }
}

/// The pixel size is left to choose_unit, since an image's own must come before a saved one.
PoreExtraction with_saved(PoreExtraction given, const PoreExtraction& saved) {
  const auto fill = [](auto& value, const auto& fallback) {
    if (!value) value = fallback;
  };
  const std::optional<std::int64_t> smoothing = given.space.smoothing;
  if (!says_which_is_pore(given.space)) given.space = saved.space;
  if (smoothing) given.space.smoothing = smoothing;
  fill(given.sample.channel, saved.sample.channel);
  fill(given.throat_ratio, saved.throat_ratio);
  fill(given.min_area, saved.min_area);
  return given;
}

/// Micrometres if every section has a pixel size, or the unit that the applied types have.
std::string choose_unit(PoresResult& result, const std::optional<TypesFile>& apply,
                        const Monitor& monitor) {
  std::vector<PoreSection>& sections = result.sections;
  const auto has_size = [](const PoreSection& section) {
    return section.pixel_size_um.has_value();
  };
  const auto lacking = std::ranges::find_if_not(sections, has_size);
  if (apply && apply->length_unit == "px") {
    if (std::ranges::any_of(sections, has_size)) {
      monitor.note(
          "the types were made without a pixel size, so these pores are measured in pixels");
    }
    return "px";
  }
  if (lacking == sections.end()) return "um";
  if (apply && apply->extraction.sample.voxel_size) {
    result.extraction.sample.voxel_size = apply->extraction.sample.voxel_size;
    const auto saved = result.extraction.sample.voxel_size.value_or(VoxelSize{}).x;
    monitor.note(
        std::format("{} has no pixel size, so it is taken as {} um, as given for the types",
                    lacking->name, saved.value_or(0)));
    for (PoreSection& section : sections) {
      if (!has_size(section)) section.pixel_size_um = saved;
    }
    return "um";
  }
  if ((apply && apply->length_unit == "um") || std::ranges::any_of(sections, has_size)) {
    throw InputError("{} has no pixel size, but the {} in micrometres. Give --voxel-size",
                     lacking->name, apply ? "types are" : "other sections are");
  }
  return "px";
}

/// Returns the line of each row.
Indices load_table(const fs::path& path, const PoresOptions& options, PoresResult& result,
                   const Monitor& monitor) {
  TableFile file = read_table(path, options.table);
  for (const std::string& note : file.notes)
    monitor.note(std::format("{}: {}", path.string(), note));
  result.pores = std::move(file.table);
  if (const Column* unit = result.pores.find("length_unit"); unit && !unit->is_numeric()) {
    const Texts& units = unit->texts();
    if (is_one_of(units.front(), "um px")) result.length_unit = units.front();
    const auto differs = [&](const std::string& text) { return text != units.front(); };
    if (const auto other = std::ranges::find_if(units, differs); other != units.end()) {
      throw InputError("{} has lengths in '{}' on line {} but in '{}' on line {}. Use one unit",
                       path.string(), units.front(), file.lines.front(), *other,
                       file.lines[other - units.begin()]);
    }
  }
  const std::string wanted = options.apply ? options.apply->length_unit : "";
  if (!wanted.empty() && !result.length_unit.empty() && wanted != result.length_unit) {
    throw InputError("{} has lengths in {}, but the types have them in {}", path.string(),
                     result.length_unit, wanted);
  }
  return std::move(file.lines);
}

Texts attributes_for(const PoresResult& result, const PoresOptions& options,
                     const Monitor& monitor) {
  Texts names = options.columns;
  if (options.apply) {
    for (const AttributeScale& scale : options.apply->model.scaling) {
      if (!result.pores.find(scale.name)) {
        throw InputError(
            "the types were made from other attributes: these pores have no column '{}'",
            scale.name);
      }
      names.push_back(scale.name);
    }
  }
  if (!names.empty()) return names;
  if (result.sections.empty()) return choose_attributes(result.pores, monitor);
  for (const PoreAttribute& attribute : pore_attributes()) names.emplace_back(attribute.name);
  return names;
}

/// Adds a column with the name of the node of `cut` that each pore lies under.
void add_names(PoresResult& result, const std::string& name, const Cut& cut,
               std::int64_t position) {
  Texts names;
  names.reserve(result.typing.point_of_row.size());
  for (const std::int32_t label : result.typing.labels_of_rows(cut)) {
    names.push_back(label < 0 ? "" : result.typing.model.names[cut[label]]);
  }
  std::vector<Column>& columns = result.pores.columns;
  if (const auto old = std::ranges::find(columns, name, &Column::name); old != columns.end()) {
    std::string free_name = name;
    while (result.pores.find(free_name)) free_name.insert(0, "input_");
    old->name = free_name;
  }
  columns.insert(columns.begin() + position, {name, std::move(names)});
}

/// Keeps a copy of the notes, and passes progress on only from a stage that has lasted a while:
/// typing has dozens of stages, and most are over in a moment.
Monitor relay_to(const Monitor& monitor, Texts& notes) {
  const auto on_progress = [&monitor, last = Progress{},
                            since = Stopwatch()](const Progress& now) mutable {
    if (now.stage != last.stage || now.fraction < last.fraction) since = {};
    last = now;
    if (since.seconds() > 1) monitor.report(now);
  };
  return {on_progress, keeping_notes(monitor, notes).on_note, monitor.should_stop};
}

}  // namespace

PoresResult type_pores(const std::vector<fs::path>& inputs, const PoresOptions& options,
                       const Monitor& monitor) {
  check_call(inputs, options);
  PoresResult result{.is_applied = options.apply.has_value(), .extraction = options.extraction};
  for (const fs::path& path : inputs) result.inputs.push_back(path.filename().string());
  if (options.apply) result.extraction = with_saved(options.extraction, options.apply->extraction);

  const Stopwatch running;
  const Monitor relay = relay_to(monitor, result.notes);
  Indices lines;
  if (is_table_file(inputs.front())) {
    lines = load_table(inputs.front(), options, result, relay);
  } else {
    result.sections = find_sections(inputs, result.extraction, relay);
    result.length_unit = choose_unit(result, options.apply, relay);
  }
  const double extracted = running.seconds();
  if (!result.sections.empty())
    result.pores = tabulate_pores(result.sections, result.length_unit, relay);
  const double measured = running.seconds();

  const Texts attributes = attributes_for(result, options, relay);
  const auto [rows, min_area] =
      choose_rows(result.pores, attributes, result.extraction.min_area, lines, relay);
  result.min_area = min_area;
  result.typing = options.apply
                      ? apply_types(result.pores, options.apply->model, rows, options.typing, relay)
                      : find_types(result.pores, attributes, rows, options.typing, relay);
  const Column* const area = find_area(result.pores);
  result.description =
      describe_types(result.typing, area ? &area->numbers() : nullptr,
                     result.sections.empty() ? nullptr : &result.pores.numbers("border"));

  const std::int64_t position = result.sections.empty() ? std::ssize(result.pores.columns) : 2;
  add_names(result, "super_cluster", top_level(result.typing.model), position);
  add_names(result, "type", result.typing.model.types, position);
  if (options.timings) {
    result.seconds = {extracted, measured - extracted, result.typing.linkage_seconds,
                      result.typing.curve_seconds};
  }
  return result;
}

TypesFile types_file_of(const PoresResult& result) {
  return {result.typing.model, result.extraction, result.length_unit};
}

}  // namespace lithify
