// PROJ's triangulation files (proj.org/operations/transformations/tinshift.html), in JSON.
#pragma once

#include <array>
#include <vector>

#include "projections/grids/grid_file.h"

namespace warpsmith::projections {

struct Triangulation {
  /// What a point outside every triangle takes.
  enum class Fallback { none, nearest_side, nearest_centroid };

  struct Vertex {
    /// Equal where the file moves only heights.
    std::array<double, 2> source, target;
    double rise = 0;
  };

  std::vector<Vertex> vertices;
  std::vector<std::array<std::size_t, 3>> triangles;
  bool horizontal = false, vertical = false;
  Fallback fallback = Fallback::none;
};

/// Throws InvalidInput, with the name, for a file that is inconsistent or longer than 64 MiB.
Triangulation read_triangulation(const GridFile& file);

}  // namespace warpsmith::projections
