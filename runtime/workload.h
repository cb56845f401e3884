// Reads a Workload: the processor, the columns and the kernel that it describes.
#pragma once

#include "runtime/transformer_state.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime {

Processor processor_of(const Workload& workload, const TransformOptions& options);

std::shared_ptr<const Prepared> prepare(const Transformer& transformer, const TransformOptions& options,
                                        const Workload& workload);

struct DeviceProgram {
  std::shared_ptr<const Program> program;
  Target target;
};

/// For a workload whose device is a GPU; an empty one means sm_90.
DeviceProgram prepare_for_gpu(const Transformer& transformer, const TransformOptions& options,
                              Workload workload);

}  // namespace warpsmith::runtime
