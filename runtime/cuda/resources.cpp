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

/// Has `make(&handle)` make something in the context, even while a stream is being captured.
template <class Handle, class Make>
Owned<Handle> create(const Context& context, CUresult (*destroy)(Handle), const Make& make) {
  Owned<Handle> owned;
  context.run([&] {
    const RelaxedCapture relaxed;
    Handle handle{};
    make(&handle);
    owned = {context, handle, destroy};
  });
  return owned;
}

}  // namespace

DeviceMemory allocate_device(const Context& context, std::size_t bytes) {
  if (bytes == 0) return {};
  return create(context, driver().cuMemFree, [&](CUdeviceptr* address) {
    check_allocation(driver().cuMemAlloc(address, bytes), "cuMemAlloc", bytes, "device");
  });
}

PinnedMemory allocate_pinned(const Context& context, std::size_t bytes) {
  if (bytes == 0) return {};
  return create(context, driver().cuMemFreeHost, [&](void** address) {
    check_allocation(driver().cuMemHostAlloc(address, bytes, CU_MEMHOSTALLOC_PORTABLE), "cuMemHostAlloc",
                     bytes, "pinned host");
  });
}

Owned<CUstream> create_stream(const Context& context) {
  ++allocations;
  return create(context, driver().cuStreamDestroy,
                [](CUstream* stream) { WARPSMITH_CU(cuStreamCreate, stream, CU_STREAM_NON_BLOCKING); });
}

Owned<CUevent> create_event(const Context& context, unsigned flags) {
  return create(context, driver().cuEventDestroy,
                [&](CUevent* event) { WARPSMITH_CU(cuEventCreate, event, flags); });
}

RetiredMemory::RetiredMemory(const Context& context, std::size_t bytes) : context_(context) {
  if (bytes == 0) return;
  context.run([&] {
    const RelaxedCapture relaxed;
    const CUresult result = driver().cuMemAllocAsync(&pooled_, bytes, context.upload_stream());
    if (result != CUDA_ERROR_NOT_SUPPORTED)
      return check_allocation(result, "cuMemAllocAsync", bytes, "device");
    pooled_ = 0;
    plain_ = allocate_device(context, bytes);
  });
}

RetiredMemory::~RetiredMemory() {
  if (pooled_) context_.release([this] { driver().cuMemFreeAsync(pooled_, context_.retire_stream()); });
}

}  // namespace warpsmith::runtime::cuda

std::size_t warpsmith::allocation_count() { return runtime::cuda::allocations; }
