// `warpsmith emit`: prints a job's kernel, its numbers, or its source.
#include <fmt/ranges.h>

#include "base/fail.h"
#include "tools/cli/job.h"
#include "tools/cli/json_output.h"
#include "warpsmith/body.h"

namespace warpsmith::cli {
namespace {

std::string hexadecimal(std::span<const std::byte> bytes) {
  return fmt::format(
      "{:02x}", fmt::join(std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()), ""));
}

void print_parameters(const TransformBody& body, const KernelOptions& options) {
  const ParameterBlock block = body.parameters();
  auto tables = nlohmann::ordered_json::array();
  for (const ParameterBlock::Table& table : block.tables) {
    tables.push_back({{"offset", table.offset}, {"bytes", hexadecimal(table.bytes)}});
  }
  print_json({{"entry", KernelOptions::entry},
              {"dimensions", body.dimensions()},
              {"points_per_thread", options.points_per_thread},
              {"block", hexadecimal(block.bytes)},
              {"tables", tables}});
}

}  // namespace

void add_emit(Command root) {
  struct Arguments {
    Job job;
    std::string target = "sm_90", stage = "ptx", dimensions = "2", points = "2", name;
    bool no_libdevice = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("emit", "Print the kernel of a transformation, or its source");
  arguments->job.declare(command);
  command.option("--target", arguments->target, "The GPU architecture");
  command.choice("--stage", arguments->stage, {"ptx", "llvm", "parameters", "source"},
                 "PTX, the LLVM IR that it is made from, the block of numbers that it is launched with, or a "
                 "header for C, C++ and CUDA");
  command.option("--name", arguments->name,
                 "The function that --stage source defines; by default, transform");
  command.choice("--dimensions", arguments->dimensions, {"2", "3", "4"}, "The columns in and out");
  command.choice("--points-per-thread", arguments->points, {"1", "2"}, "1 is easier to read; 2 is what runs");
  command.flag("--no-libdevice", arguments->no_libdevice, "Leave libdevice's functions as external calls");
  command.action([arguments] {
    const std::string &stage = arguments->stage, &name = arguments->name;
    if (!name.empty() && stage != "source") fail("--name is for --stage source");
    const TransformBody body = arguments->job.transformer().body(
        arguments->job.options(),
        {.device = arguments->target, .dimensions = std::stoi(arguments->dimensions)});
    const KernelOptions options{std::stoi(arguments->points), stage == "llvm", !arguments->no_libdevice};
    if (stage == "parameters") {
      print_parameters(body, options);
    } else {
      fmt::print("{}",
                 stage == "source" ? body.source(name.empty() ? "transform" : name) : body.kernel(options));
    }
    return Status::success;
  });
}

}  // namespace warpsmith::cli
