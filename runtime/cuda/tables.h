// A program's tables in device memory, which outlast it for as long as a kernel may read them.
#pragma once

#include "runtime/cuda/resources.h"
#include "runtime/executor/program.h"

namespace warpsmith::runtime::cuda {

/// Destroying this never waits: the memory is freed in stream order, behind an event of each stream that has
/// read it.
class DeviceTables {
 public:
  explicit DeviceTables(const Context& context) : context_(context) {}
  DeviceTables(const DeviceTables&) = delete;
  DeviceTables& operator=(const DeviceTables&) = delete;
  ~DeviceTables();

  /// Uploads the table, unless another program in the context has, and returns its address.
  CUdeviceptr add(const emit::Table& table);
  /// Keeps the tables for the work now on the stream. If that is being captured, they stay until the context
  /// ends, since the graph may be launched at any time.
  void keep_for(const Stream& stream);

 private:
  struct Uploaded;

  const Context& context_;
  std::vector<std::shared_ptr<Uploaded>> tables_;
  std::mutex mutex_;
  /// By the stream's ID, which unlike its handle is never reused.
  std::map<unsigned long long, Owned<CUevent>> last_reads_;
};

}  // namespace warpsmith::runtime::cuda
