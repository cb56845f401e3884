// The `warpsmith` program: the list of its subcommands. Each is defined in a file of its own.
#include <cstdio>
#include <string_view>

#include "tools/cli/command.h"

namespace warpsmith::cli {

// Coordinates.
void declare_transform(Command root);
void add_gie(Command root);
void declare_compress_grid(Command root);

// Strategies.
void add_explain(Command root);
void add_strategies(Command root);
void add_qualify(Command root);
void add_bench(Command root);

// Kernels.
void add_emit(Command root);
void add_intrinsics(Command root);
void add_lowering(Command root);

// PTX text.
void declare_ptx(Command root);

// Devices.
void add_devices(Command root);
void add_fingerprint(Command root);
void add_bench_runtime(Command root);

namespace {

constexpr const char* warp_help =
    "Warp a raster to a GeoTIFF in another CRS: use the command that pip install 'warpsmith[raster]' brings";

void declare(Command root) {
  // Coordinates.
  declare_transform(root);
  add_gie(root);
  declare_compress_grid(root);
  root.subcommand("warp", warp_help);

  // Strategies.
  add_explain(root);
  add_strategies(root);
  add_qualify(root);
  add_bench(root);

  // Kernels.
  add_emit(root);
  add_intrinsics(root);
  add_lowering(root);

  // PTX text.
  declare_ptx(root);

  // Devices.
  add_devices(root);
  add_fingerprint(root);
  add_bench_runtime(root);
}

}  // namespace
}  // namespace warpsmith::cli

int main(int argc, char** argv) {
  using namespace warpsmith::cli;
  // Its options are known only to the Python package, so they are not parsed here.
  if (argc > 1 && std::string_view(argv[1]) == "warp") {
    std::fprintf(stderr, "warpsmith: this program cannot do that. %s\n", warp_help);
    return static_cast<int>(Status::bad_input);
  }
  return run_program(argc, argv, declare);
}
