// The CUDA back end of one Transformer or ColumnFunction: its loaded kernels and uploaded tables. Includes no
// CUDA header.
#pragma once

#include "runtime/cpu/executors.h"
#include "warpsmith/device.h"

namespace warpsmith::runtime {

/// The device that the options select. Throws DeviceError when there is none.
Processor device_processor(const TransformOptions& options);

class CudaExecutor : public Executor {
 public:
  explicit CudaExecutor(ProgramSource& source);
  ~CudaExecutor() override;

  void load(const std::shared_ptr<const Program>& program, const TransformOptions& options) override;
  /// Streams the columns through the GPU.
  void run(const CallColumns& columns, const TransformOptions& options) override;
  /// Whether `run` would finish sooner than the CPU. Does not load the driver for a small call.
  bool is_faster_than(CpuExecutor& cpu, const CallColumns& columns, const TransformOptions& options);

  /// Enqueues one kernel on columns of device memory, in order with the work of the producers' streams.
  void enqueue(const CallColumns& columns, const Stream& stream, std::span<const Stream> producers,
               const TransformOptions& options);

 private:
  class Resources;
  ProgramSource& source_;
  std::unique_ptr<Resources> resources_;
};

/// Runs columns of host memory on the back end that the options name, or else on the faster one, and returns
/// it.
Backend run_on_host(CpuExecutor& cpu, CudaExecutor& cuda, ReferenceExecutor& reference,
                    const CallColumns& columns, const TransformOptions& options);

}  // namespace warpsmith::runtime
