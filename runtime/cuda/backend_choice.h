// Predicts whether host arrays are done sooner on the CPU or by a trip through the GPU.
#pragma once

#include <map>
#include <mutex>

#include "runtime/transformer_state.h"

namespace warpsmith::runtime::cuda {

/// The CPU's speed is timed on a sample of the caller's points. The GPU's is that of the bus, assumed at
/// first and then taken from the calls made so far.
class BackendChoice {
 public:
  /// Assumes that there is a GPU. May throw DeviceError if the driver is running but unusable.
  bool device_is_faster(Transformer::State& state, const HostColumns& host, const TransformOptions& options);
  /// Notes a finished call; `seconds` is given when nothing was loaded or allocated during it.
  void observe(const HostColumns& host, const TransformOptions& options, std::optional<double> seconds);

 private:
  double cpu_seconds(Transformer::State& state, const HostColumns& host, const TransformOptions& options);

  std::mutex mutex_;
  std::map<std::weak_ptr<const Program>, double, std::owner_less<>> core_seconds_per_point_;
  /// The best seen for each point, by whether the arrays are pinned, columns moved and staging threads.
  std::map<std::tuple<bool, std::size_t, int>, double> device_seconds_per_point_;
  /// What a GPU that was already set up would have saved so far.
  double forgone_seconds_ = 0;
  bool device_used_ = false;
};

}  // namespace warpsmith::runtime::cuda
