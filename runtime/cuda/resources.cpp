#include "runtime/cuda/resources.h"

#include <atomic>

#include "base/fail.h"
#include "warpsmith/profiling.h"

namespace warpsmith::runtime::cuda {
namespace {

std::atomic<std::size_t> allocations = 0;

void check_allocation(CUresult result, const char* call, std::size_t bytes, const char* kind) {
  ++allocations;
  if (result == CUDA_SUCCESS) return;
  throw DeviceError(
      fmt::format("cannot allocate {} bytes of {} memory: {}", bytes, kind, describe_failure(result, call)),
      result);
}

}  // namespace

DeviceMemory allocate_device(const Context& context, std::size_t bytes) {
  if (bytes == 0) return {};
  const RelaxedCapture relaxed;
  CUdeviceptr address = 0;
  check_allocation(driver().cuMemAlloc(&address, bytes), "cuMemAlloc", bytes, "device");
  return {context, address, driver().cuMemFree};
}

PinnedMemory allocate_pinned(const Context& context, std::size_t bytes) {
  if (bytes == 0) return {};
  const RelaxedCapture relaxed;
  void* address = nullptr;
  check_allocation(driver().cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_PORTABLE), "cuMemHostAlloc",
                   bytes, "pinned host");
  return {context, address, driver().cuMemFreeHost};
}

Owned<CUstream> create_stream(const Context& context) {
  ++allocations;
  CUstream stream = nullptr;
  WARPSMITH_CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return {context, stream, driver().cuStreamDestroy};
}

Owned<CUevent> create_timing_event(const Context& context) {
  CUevent event = nullptr;
  WARPSMITH_CU(cuEventCreate, &event, CU_EVENT_DEFAULT);
  return {context, event, driver().cuEventDestroy};
}

}  // namespace warpsmith::runtime::cuda

std::size_t warpsmith::allocation_count() { return runtime::cuda::allocations; }
