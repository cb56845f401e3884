// What a step may need besides its parameters.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace warpsmith::projections {

struct GridPool;

struct Environment {
  /// The folders in which grids are looked for, in order.
  std::vector<std::string> grid_folders;
  /// Asked for the file of a grid that is in none of them under its name; empty when there is none.
  std::function<std::string(const std::string& name)> find_renamed_grid;
  /// Collects the grids that steps load, and gives them to later steps. May be null.
  std::shared_ptr<GridPool> grid_pool;
  /// Asked for the PROJ string of a CRS such as "epsg:4326", which +init names; empty when there is none.
  std::function<std::string(const std::string& code)> find_crs;
  /// Told of every place where a file is found, or looked for outside the folders. May be empty.
  std::function<void(const std::string& path)> note_file;
  /// Gives every step +over.
  bool force_over = false;
};

}  // namespace warpsmith::projections
