// Runs a warp's kernel, which is compiled once for each structure.
#pragma once

#include "raster/call.h"

namespace warpsmith::raster {

void run_on_host(const Call& call, int threads);

/// Launches the kernels of one plan, and keeps its tables on each device that they ran on.
class DeviceRunner {
 public:
  DeviceRunner();
  ~DeviceRunner();

  void enqueue(const Call& call, const Stream& stream, std::span<const Stream> producers);

 private:
  struct Uploads;
  std::unique_ptr<Uploads> uploads_;
};

}  // namespace warpsmith::raster
