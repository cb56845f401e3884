#include "runtime/workload.h"

#include "base/fail.h"

namespace warpsmith::runtime {

Processor processor_of(const Workload& workload, const TransformOptions& options) {
  if (workload.device == "cpu") return host_processor();
  if (workload.device == "cuda") return device_processor(options);
  if (!workload.device.empty()) return described_processor(workload.device);
  const bool on_gpu =
      options.backend == Backend::cuda || (options.backend == Backend::automatic && device_present());
  return on_gpu ? device_processor(options) : host_processor();
}

std::shared_ptr<const Prepared> prepare(const Transformer& transformer, const TransformOptions& options,
                                        const Workload& workload) {
  const int dimensions = workload.dimensions;
  if (dimensions < 2 || dimensions > 4) fail("a point has 2, 3 or 4 dimensions, not {}", dimensions);
  const projections::Columns columns{dimensions > 2, dimensions > 3, dimensions > 2, dimensions > 3};
  return transformer.state().prepare(options, columns, processor_of(workload, options), workload.size);
}

DeviceProgram prepare_for_gpu(const Transformer& transformer, const TransformOptions& options,
                              Workload workload) {
  if (workload.device.empty()) workload.device = "sm_90";
  if (workload.device == "cpu") fail("PTX is for a GPU: name a target such as sm_90");
  const int present = workload.device == "cuda" ? device_processor(options).capability : 0;
  const Target target =
      present ? Target::for_device(present / 10, present % 10) : Target::parse(workload.device);
  return {prepare(transformer, options, workload)->program, target};
}

}  // namespace warpsmith::runtime
