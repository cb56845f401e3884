// Predicts whether host arrays are done sooner on the CPU or by a trip through the GPU.
#pragma once

#include <map>
#include <mutex>

#include "runtime/cpu/executors.h"

namespace warpsmith::runtime::cuda {

/// The CPU's speed is timed on a sample of the caller's points. The GPU's is that of the bus, assumed at
/// first and then taken from the calls made so far.
class BackendChoice {
 public:
  /// Assumes that there is a GPU. May throw DeviceError if the driver is running but unusable.
  bool device_is_faster(CpuExecutor& cpu, const CallColumns& host, const TransformOptions& options);
  /// Notes a finished call; `seconds` is given when nothing was loaded or allocated during it.
  void observe(const CallColumns& host, const TransformOptions& options, std::optional<double> seconds);

 private:
  std::mutex mutex_;
  /// The best seen for each point, by whether the arrays are pinned, columns moved and staging threads.
  std::map<std::tuple<bool, std::size_t, int>, double> device_seconds_per_point_;
  /// What a GPU that was already set up would have saved so far.
  double forgone_seconds_ = 0;
  bool device_used_ = false;
};

}  // namespace warpsmith::runtime::cuda
