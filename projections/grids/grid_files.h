// Finding grid files, and reading each once in a process.
#pragma once

#include <optional>

#include "emit/trace/table.h"
#include "projections/grids/shift_grid.h"
#include "projections/step/environment.h"

namespace warpsmith::projections {

/// A ShiftGrid whose values have moved into a table, which it may share with other files.
struct LoadedGrid {
  std::string path;
  std::vector<Patch> patches;
  int channels = 0;
  std::array<double, 2> constant = {};
  /// Empty when there are no patches.
  std::optional<emit::Table> values;
};

/// Horizontal grids in one table. Candidate operations that differ only in such a grid share their code.
struct GridPool {
  std::vector<LoadedGrid> grids;
};

/// The path of a grid named in a pipeline, or an empty string. Nothing is ever downloaded.
std::string find_grid(const std::string& name, const Environment& environment);

/// Calls `use` with the bytes of a file, which are mapped and so cost nothing until they are read.
void with_grid_bytes(const std::string& path, const std::function<void(std::string_view)>& use);

/// Reads the file again only if it has changed.
LoadedGrid load_grid(const std::string& path, const GridUse& use);

/// Moves the values of all the grids into one table, unless they already share one.
void share_table(std::vector<LoadedGrid>& grids);

}  // namespace warpsmith::projections
