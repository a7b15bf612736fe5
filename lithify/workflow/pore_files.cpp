#include "lithify/workflow/pore_files.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "lithify/core/error.h"
#include "lithify/core/words.h"
#include "lithify/io/label_tiff.h"
#include "lithify/io/output_folder.h"
#include "lithify/io/table_writer.h"
#include "lithify/report/pore_report.h"

namespace lithify {
namespace {

namespace fs = std::filesystem;

/// In the order in which they are written.
Texts file_names(std::size_t images) {
  Texts names{"pores.csv", "types.json", "report.html"};
  for (std::size_t i = 0; i < images; ++i) {
    const std::string number = images == 1 ? "" : std::format("-{}", i + 1);
    names.insert(names.end(),
                 {std::format("labels{}.tif", number), std::format("types{}.tif", number)});
  }
  return names;
}

/// The label images of an earlier run with another number of inputs.
Texts leftover_images(const fs::path& folder, const Texts& written) {
  Texts leftovers;
  const auto is_there = [&](const std::string& name) { return fs::exists(folder / name); };
  std::size_t images = 2;
  while (is_there(file_names(images + 1).back())) ++images;
  for (const std::size_t earlier : {std::size_t{1}, images}) {
    for (const std::string& name : file_names(earlier)) {
      if (is_there(name) && std::ranges::count(written, name) == 0) leftovers.push_back(name);
    }
  }
  return leftovers;
}

DataType type_holding(std::int64_t largest) {
  if (std::in_range<std::uint8_t>(largest)) return DataType::uint8;
  return std::in_range<std::uint16_t>(largest) ? DataType::uint16 : DataType::uint32;
}

/// Paints each pore of a stack of sections with `label(section, pore)`, which is at most `largest`.
void write_labels(OutputFile& file, std::span<const PoreSection> stack, std::int64_t largest,
                  const std::function<std::int64_t(const PoreSection&, std::int64_t)>& label) {
  const Shape& shape = stack.front().pores.shape;
  const std::optional<double> pixel = stack.front().pixel_size_um;
  std::vector<std::vector<Range>> rows_of_pores;
  for (const PoreSection& section : stack) {
    std::vector<Range>& rows = rows_of_pores.emplace_back();
    for (std::int64_t i = 0; i < section.pores.size(); ++i) {
      rows.push_back({section.pores[i].front().y, section.pores[i].back().y + 1});
    }
  }
  const auto draw = [&](std::int64_t z, Range rows, Image& strip) {
    const std::vector<Range>& extents = rows_of_pores[z];
    strip.visit([&]<class T>(std::span<T> pixels) {
      for (std::int64_t i = 0; i < std::ssize(extents) && extents[i].begin < rows.end; ++i) {
        if (extents[i].end <= rows.begin) continue;
        const Component pore = stack[z].pores[i];
        const auto value = static_cast<T>(label(stack[z], i));
        for (auto run = std::ranges::lower_bound(pore, rows.begin, {}, &Run::y);
             run != pore.end() && run->y < rows.end; ++run) {
          std::fill_n(&pixels[(run->y - rows.begin) * shape.x + run->begin], run->size(), value);
        }
      }
    });
  };
  write_label_tiff(file,
                   {.shape = {std::ssize(stack), shape.y, shape.x},
                    .type = type_holding(largest),
                    .voxel_size = {.y = pixel, .x = pixel}},
                   draw);
}

}  // namespace

void check_pore_files(const std::vector<fs::path>& inputs, const fs::path& folder,
                      Overwrite overwrite) {
  const Texts names = file_names(inputs.size() - std::ranges::count_if(inputs, is_table_file));
  check_output_folder(folder, {names.begin(), names.end()}, inputs, overwrite);
}

void write_pore_files(const PoresResult& result, const fs::path& folder, Overwrite overwrite,
                      const Monitor& monitor) {
  fs::create_directories(folder);
  const std::int64_t images = result.sections.empty() ? 0 : result.sections.back().input + 1;
  std::deque<OutputFile> files;
  for (const std::string& name : file_names(images)) files.emplace_back(folder / name, overwrite);
  auto next_file = [&, next = files.begin()]() mutable -> OutputFile& {
    monitor.stop_if_asked();
    return *next++;
  };

  write_csv(next_file(), result.pores);
  const std::string types = to_json(types_file_of(result));
  next_file().write(types);
  next_file().write(to_html(PoreReport{to_json(result), types, result.sections, &result.pores,
                                       &result.typing, &result.description, result.is_applied}));
  const Cut& cut = result.typing.model.types;
  const Labels type_of_row = result.typing.labels_of_rows(cut);
  for (std::int64_t input = 0; input < images; ++input) {
    const std::span<const PoreSection> stack =
        std::ranges::equal_range(result.sections, input, {}, &PoreSection::input);
    std::int64_t most_pores = 0;
    for (const PoreSection& section : stack)
      most_pores = std::max(most_pores, section.pores.size());
    write_labels(next_file(), stack, most_pores,
                 [](const PoreSection&, std::int64_t pore) { return pore + 1; });
    write_labels(next_file(), stack, std::ssize(cut),
                 [&](const PoreSection& section, std::int64_t pore) {
                   return type_of_row[section.first_row + pore] + 1;
                 });
  }
  std::vector<OutputFile*> all(files.size());
  std::ranges::transform(files, all.begin(), [](OutputFile& file) { return &file; });
  OutputFile::commit_together(all);
  if (const Texts others = leftover_images(folder, file_names(images)); !others.empty()) {
    monitor.note(std::format("these files in {} are not from this run: {}", folder.string(),
                             comma_list(others, 6)));
  }
}

}  // namespace lithify
