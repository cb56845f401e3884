// `warpsmith compress-grid`: a low-rank approximation of a grid, for +proj=svdgridshift.
#include <memory>

#include "tools/cli/command.h"
#include "tools/cli/json_output.h"
#include "warpsmith/grids.h"

namespace warpsmith::cli {
namespace {

struct Arguments {
  std::string grid, output;
  double bound = 0;
  bool json = false;
};

Status run(const Arguments& arguments) {
  const GridCompression result = compress_grid(arguments.grid, arguments.output, arguments.bound);
  const char* kind = result.horizontal ? "horizontal" : "vertical";
  if (arguments.json) {
    print_json({{"kind", kind},
                {"nodes", result.nodes},
                {"subgrids", result.subgrids},
                {"rank", result.rank},
                {"bytes", result.bytes},
                {"plain_bytes", result.plain_bytes},
                {"worst_error", result.worst_error},
                {"rms_error", result.rms_error}});
  } else {
    fmt::print("{} grid, {} nodes, rank {}\n{} bytes, from {} as plain floats\n", kind, result.nodes,
               result.rank, result.bytes, result.plain_bytes);
    fmt::print("error at the nodes: worst {:.3g} m, root mean square {:.3g} m\n", result.worst_error,
               result.rms_error);
  }
  if (result.bytes >= result.plain_bytes) {
    fmt::print(stderr, "warning: at this bound the grid does not get smaller\n");
  }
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
