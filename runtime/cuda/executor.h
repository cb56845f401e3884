// The CUDA back end of one Transformer: its loaded kernels and uploaded tables. Includes no
// CUDA header.
#pragma once

#include "runtime/cpu/executors.h"
#include "warpsmith/device.h"

namespace warpsmith::runtime {

/// The device that the options select. Throws DeviceError when there is none.
Processor device_processor(const TransformOptions& options);

class CudaExecutor : public Executor {
 public:
  explicit CudaExecutor(Planner& planner);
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
  Planner& planner_;
  std::unique_ptr<Resources> resources_;
};

}  // namespace warpsmith::runtime
