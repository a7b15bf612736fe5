#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "lithify/cluster/points.h"
#include "lithify/core/monitor.h"
#include "lithify/core/table.h"
#include "lithify/pores/section.h"

namespace lithify {

/// The columns `pore`, `section` and `length_unit` ("um" or "px"), then those of measure_pores.
/// For micrometres, every section must have a pixel size.
Table tabulate_pores(std::span<const PoreSection> sections, const std::string& length_unit,
                     const Monitor& monitor);

/// The numeric columns that describe size and shape, leaving out those that are mostly missing.
Texts choose_attributes(const Table& table, const Monitor& monitor);

/// The column of the pores' areas, or null.
const Column* find_area(const Table& table);

struct RowChoice {
  Indices rows;
  std::optional<double> min_area;  ///< The size filter in force, if any.
};

/// The rows that pass the size filter (see PoreExtraction) and lack no attribute. Notes name the
/// others by their `lines` in the file, where given. Throws InputError if there are none.
RowChoice choose_rows(const Table& table, const Texts& attributes, std::optional<double> min_area,
                      const Indices& lines, const Monitor& monitor);

}  // namespace lithify
