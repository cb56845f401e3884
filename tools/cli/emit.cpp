// `warpsmith emit`: prints a job's kernel.
#include <cstdio>

#include "runtime/workload.h"
#include "tools/cli/job.h"

namespace warpsmith::cli {

void add_emit(Command root) {
  struct Arguments {
    Job job;
    std::string target = "sm_90", stage = "ptx", dimensions = "2", points = "2";
    bool no_libdevice = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("emit", "Print the kernel of a transformation");
  arguments->job.declare(command);
  command.option("--target", arguments->target, "The GPU architecture");
  command.choice("--stage", arguments->stage, {"ptx", "llvm"}, "PTX, or the LLVM IR that it is made from");
  command.choice("--dimensions", arguments->dimensions, {"2", "3", "4"}, "The columns in and out");
  command.choice("--points-per-thread", arguments->points, {"1", "2"}, "1 is easier to read; 2 is what runs");
  command.flag("--no-libdevice", arguments->no_libdevice, "Leave libdevice's functions as external calls");
  command.action([arguments] {
    const auto [program, target] = runtime::prepare_for_gpu(
        arguments->job.transformer(), arguments->job.options(),
        {.device = arguments->target, .dimensions = std::stoi(arguments->dimensions)});
    const emit::DeviceCodeOptions options{.llvm_stage = arguments->stage == "llvm",
                                          .link_libdevice = !arguments->no_libdevice,
                                          .points_per_thread = std::stoi(arguments->points)};
    std::fputs(emit::device_code(program->kernel(), target, options).c_str(), stdout);
    return Status::success;
  });
}

}  // namespace warpsmith::cli
