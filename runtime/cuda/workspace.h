// The streams and buffers through which host arrays pass to the GPU and back, a chunk at a time.
#pragma once

#include "runtime/cuda/loaded_program.h"
#include "runtime/executor/executor.h"

namespace warpsmith::runtime::cuda {

/// Whether the GPU can copy this host column directly: it is a plain array in pinned memory. Throws
/// InvalidInput for device memory.
bool is_pinned(const Column& column, std::size_t count);

/// Serves one call at a time. It grows to the largest chunk seen and is then reused without allocating.
class Workspace {
 public:
  explicit Workspace(const Context& context) : context_(context) {}

  /// Nothing is in flight when this returns or throws. Returns whether it had to grow.
  bool run(const LoadedProgram& program, const CallColumns& host, const TransformOptions& options);

 private:
  class Pass;

  /// One chunk each is uploading, computing and downloading while the host stages a fourth.
  static constexpr std::size_t slot_count = 4;

  /// A chunk is transformed in place, so a slot has one set of columns on each side.
  struct Slot {
    Owned<CUstream> stream;
    DeviceMemory device;
    PinnedMemory staging;
    std::size_t device_bytes = 0, staging_bytes = 0;
  };

  bool reserve(std::size_t slots, std::size_t device_bytes, std::size_t staging_bytes);

  const Context& context_;
  std::array<Slot, slot_count> slots_;
};

}  // namespace warpsmith::runtime::cuda
