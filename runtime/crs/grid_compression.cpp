// From the name of a grid to its compressed file.
#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/files.h"
#include "projections/grids/grid_files.h"
#include "projections/grids/low_rank.h"
#include "runtime/crs/lookup.h"
#include "warpsmith/grids.h"

namespace warpsmith {
namespace {

using namespace projections;

ShiftGrid read_shifts(const GridFile& file) {
  const Raster first = open_rasters(file).front();
  const std::string_view type = first.metadata["TYPE"], method = first.metadata["interpolation_method"];
  if (type == "GEOGRAPHIC_3D_OFFSET" || (!method.empty() && method != "bilinear")) {
    file.refuse("is not a bilinear grid of horizontal or of vertical shifts");
  }
  const bool horizontal = type.empty() ? first.bands.size() >= 2 : type == "HORIZONTAL_OFFSET";
  return read_grid(file,
                   horizontal ? GridUse{GridUse::Kind::horizontal} : GridUse{GridUse::Kind::vertical, 1000});
}

}  // namespace

GridCompression compress_grid(const std::string& grid, const std::string& output, double max_error) {
  // A file that the user can see comes before one on the search path.
  std::string path = find_grid(grid, {});
  if (path.empty()) path = find_grid(grid, runtime::proj_environment());
  if (path.empty()) fail("the grid {} is neither a file nor on PROJ's search path", grid);
  std::error_code ignored;
  if (std::filesystem::equivalent(path, output, ignored)) fail("the output {} is the grid itself", output);

  const ShiftGrid shifts = read_shifts(GridFile(path));
  const CompressedGrid compressed = projections::compress_grid(shifts, max_error, path);
  const std::string bytes = format_low_rank(compressed);
  write_file_atomically(output, bytes);
  return {.horizontal = shifts.channels == 2,
          .nodes = shifts.values.size() / shifts.channels,
          .subgrids = shifts.patches.size(),
          .rank = std::size_t(std::ranges::max(compressed.grid.patches, {}, &Patch::rank).rank),
          .bytes = bytes.size(),
          .plain_bytes = shifts.values.size() * sizeof(float),
          .worst_error = compressed.worst_error,
          .rms_error = compressed.rms_error};
}

}  // namespace warpsmith
