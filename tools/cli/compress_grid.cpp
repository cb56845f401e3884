// `warpsmith compress-grid`: a low-rank approximation of a grid, for +proj=svdgridshift.
#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/files.h"
#include "projections/grids/grid_files.h"
#include "projections/grids/low_rank.h"
#include "runtime/crs/lookup.h"
#include "tools/cli/command.h"

namespace warpsmith::cli {
namespace {

using namespace projections;

struct Arguments {
  std::string grid, output;
  double bound = 0;
  bool json = false;
};

ShiftGrid read_shifts(const std::string& path) {
  ShiftGrid grid;
  with_grid_bytes(path, [&](std::string_view bytes) {
    const std::vector<Raster> rasters = parse_rasters(bytes, path);
    const std::string_view type = rasters[0].metadata["TYPE"];
    const std::string_view method = rasters[0].metadata["interpolation_method"];
    if (type == "GEOGRAPHIC_3D_OFFSET" || (!method.empty() && method != "bilinear")) {
      refuse_grid(path, "is not a bilinear grid of horizontal or of vertical shifts");
    }
    const bool horizontal = type.empty() ? rasters[0].bands.size() >= 2 : type == "HORIZONTAL_OFFSET";
    const GridUse use =
        horizontal ? GridUse{GridUse::Kind::horizontal} : GridUse{GridUse::Kind::vertical, 1000};
    grid = select_shifts(rasters, use, path);
  });
  return grid;
}

Status run(const Arguments& arguments) {
  // A file that the user can see comes before one on the search path.
  std::string path = find_grid(arguments.grid, {});
  if (path.empty()) path = find_grid(arguments.grid, runtime::proj_environment());
  if (path.empty()) fail("the grid {} is neither a file nor on PROJ's search path", arguments.grid);
  std::error_code ignored;
  if (std::filesystem::equivalent(path, arguments.output, ignored)) {
    fail("the output {} is the grid itself", arguments.output);
  }
  const ShiftGrid grid = read_shifts(path);
  const CompressedGrid compressed = compress_grid(grid, arguments.bound, path);
  const std::string bytes = format_low_rank(compressed);
  write_file_atomically(arguments.output, bytes);

  const char* kind = grid.channels == 2 ? "horizontal" : "vertical";
  const std::size_t nodes = grid.values.size() / grid.channels, plain = grid.values.size() * sizeof(float);
  const std::size_t rank = std::ranges::max(compressed.grid.patches, {}, &Patch::rank).rank;
  if (arguments.json) {
    fmt::print(
        "{{\"kind\": \"{}\", \"nodes\": {}, \"subgrids\": {}, \"rank\": {}, \"bytes\": {}, "
        "\"plain_bytes\": {}, \"worst_error\": {}, \"rms_error\": {}}}\n",
        kind, nodes, grid.patches.size(), rank, bytes.size(), plain, compressed.worst_error,
        compressed.rms_error);
  } else {
    fmt::print("{} grid, {} nodes, rank {}\n{} bytes, from {} as plain floats\n", kind, nodes, rank,
               bytes.size(), plain);
    fmt::print("error at the nodes: worst {:.3g} m, root mean square {:.3g} m\n", compressed.worst_error,
               compressed.rms_error);
  }
  if (bytes.size() >= plain) fmt::print(stderr, "warning: at this bound the grid does not get smaller\n");
  return Status::success;
}

}  // namespace

void declare_compress_grid(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      root.subcommand("compress-grid", "Approximate a grid to an error bound, for svdgridshift");
  command.option("grid", arguments->grid, "A file, or the name of a grid on PROJ's search path");
  command.option("--max-error", arguments->bound, "The largest error allowed at any node, in metres");
  command.option("-o,--output", arguments->output, "The file to write");
  command.flag("--json", arguments->json, "Report as JSON");
  for (const char* name : {"grid", "--max-error", "--output"}) command.require(name);
  command.action([arguments] { return run(*arguments); });
}

}  // namespace warpsmith::cli
