// Finding grid files, and sharing each among the steps that use it.
#pragma once

#include <optional>

#include "emit/trace/table.h"
#include "projections/grids/shift_grid.h"
#include "projections/step/environment.h"

namespace warpsmith::projections {

/// A grid whose values are in a paged table, which it may share with other files.
struct LoadedGrid : OpenGrid {
  std::string path;
  GridUse use;
  /// Empty when there are no patches.
  std::optional<emit::Table> values;
  /// Where this file's values start in the table. The patches' offsets include it.
  std::size_t start = 0;
};

/// The grids of a plan's candidates. Once they share a table, candidates that differ only in a grid share
/// their code.
struct GridPool {
  std::vector<LoadedGrid> grids;
};

/// The path of a file named in a pipeline, or an empty string. Nothing is ever downloaded.
std::string find_grid(const std::string& name, const Environment& environment);

/// The same, but a missing file is an error that says where it was looked for.
std::string require_grid(const std::string& name, const Environment& environment);

/// From the environment's pool, to which it is added if new. While any step holds a grid and its file is
/// unchanged, others get the same table. The last to let go of it frees it.
LoadedGrid load_grid(const std::string& path, const GridUse& use, const Environment& environment = {});

/// Puts the values of all the grids in one table, unless they already share one.
void share_table(std::vector<LoadedGrid>& grids);

}  // namespace warpsmith::projections
