#include "lithify/workflow/table_info.h"

#include "lithify/core/error.h"
#include "lithify/workflow/json.h"
#include "lithify/workflow/pore_table.h"

namespace lithify {

TableInfo table_info(const std::filesystem::path& path, const TableOptions& options) {
  const TableFile file = read_table(path, options);
  TableInfo info{.rows = file.table.rows(), .notes = file.notes};
  for (const Column& column : file.table.columns) info.columns.push_back(column.name);
  if (const Column* area = find_area(file.table)) info.area_column = area->name;
  const Monitor notes{.on_note = [&](const std::string& note) { info.notes.push_back(note); }};
  try {
    info.attributes = choose_attributes(file.table, notes);
    choose_rows(file.table, info.attributes, {}, file.lines, notes);
  } catch (const InputError& reason) {
    info.notes.emplace_back(reason.what());
  }
  return info;
}

std::string to_json(const TableInfo& info) {
  return json_text({
      {"format", "table"},
      {"shape", json_of(Shape{1, info.rows, std::ssize(info.attributes)})},
      {"channels", 1},
      {"dtype", "table"},
      {"voxel_size_um", json_of(VoxelSize{})},
      {"image_rows", info.rows},
      {"columns", info.columns},
      {"attributes", info.attributes},
      {"area_column", or_null(info.area_column)},
      {"notes", info.notes},
  });
}

}  // namespace lithify
