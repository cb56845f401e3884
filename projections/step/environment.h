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
  /// Grids to take from a shared table instead of their own, or null.
  std::shared_ptr<const GridPool> grid_pool;
};

}  // namespace warpsmith::projections
