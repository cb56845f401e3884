// Where datum grids are found, and compressing one for +proj=svdgridshift.
#pragma once

#include <cstddef>
#include <string>

#include "warpsmith/error.h"

#pragma GCC visibility push(default)
namespace warpsmith {

struct GridCompression {
  bool horizontal = false;  ///< Otherwise the shifts are vertical.
  std::size_t nodes = 0, subgrids = 0;
  std::size_t rank = 0;  ///< The highest of any subgrid.
  /// The size of the file, and that of the same shifts as plain floats.
  std::size_t bytes = 0, plain_bytes = 0;
  double worst_error = 0, rms_error = 0;  ///< Metres, over every node.
};

/// Writes a low-rank approximation of a bilinear grid of horizontal or vertical shifts, with every node
/// within `max_error` metres. `grid` is a file, or a name on PROJ's search path.
GridCompression compress_grid(const std::string& grid, const std::string& output, double max_error);

/// Takes folders with colons between them. Later look-ups use the proj.db of the first, and search them all
/// for grids after PROJ's own. It is for an installation that carries its own libproj. An empty list undoes
/// it.
void use_proj_data_folder(const std::string& folders);

}  // namespace warpsmith
#pragma GCC visibility pop
