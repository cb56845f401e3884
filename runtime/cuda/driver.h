// The CUDA driver, opened on first use so that a machine without one can do everything else.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "runtime/strategy/processor.h"
#include "warpsmith/device.h"

// Every function that we call. cuda.h renames some to a versioned symbol, and their members along with them.
#define WARPSMITH_DRIVER_FUNCTIONS(X)  \
  X(cuInit)                            \
  X(cuDriverGetVersion)                \
  X(cuGetErrorName)                    \
  X(cuGetErrorString)                  \
  X(cuDeviceGetCount)                  \
  X(cuDeviceGet)                       \
  X(cuDeviceGetName)                   \
  X(cuDeviceGetAttribute)              \
  X(cuDeviceTotalMem)                  \
  X(cuDevicePrimaryCtxRetain)          \
  X(cuCtxGetCurrent)                   \
  X(cuCtxGetDevice)                    \
  X(cuCtxGetId)                        \
  X(cuCtxPushCurrent)                  \
  X(cuCtxPopCurrent)                   \
  X(cuCtxSynchronize)                  \
  X(cuPointerGetAttributes)            \
  X(cuMemAlloc)                        \
  X(cuMemFree)                         \
  X(cuMemAllocAsync)                   \
  X(cuMemFreeAsync)                    \
  X(cuMemHostAlloc)                    \
  X(cuMemFreeHost)                     \
  X(cuMemcpyHtoDAsync)                 \
  X(cuMemcpyDtoHAsync)                 \
  X(cuMemcpyDtoDAsync)                 \
  X(cuModuleLoadDataEx)                \
  X(cuModuleUnload)                    \
  X(cuModuleGetFunction)               \
  X(cuFuncSetAttribute)                \
  X(cuLaunchKernel)                    \
  X(cuLaunchKernelEx)                  \
  X(cuTensorMapEncodeTiled)            \
  X(cuStreamCreate)                    \
  X(cuStreamDestroy)                   \
  X(cuStreamGetId)                     \
  X(cuStreamGetCtx)                    \
  X(cuStreamSynchronize)               \
  X(cuStreamWaitEvent)                 \
  X(cuStreamIsCapturing)               \
  X(cuStreamBeginCapture)              \
  X(cuStreamEndCapture)                \
  X(cuThreadExchangeStreamCaptureMode) \
  X(cuEventCreate)                     \
  X(cuEventDestroy)                    \
  X(cuEventQuery)                      \
  X(cuEventRecord)                     \
  X(cuEventSynchronize)                \
  X(cuEventElapsedTime)                \
  X(cuGraphGetNodes)                   \
  X(cuGraphNodeGetType)                \
  X(cuGraphMemAllocNodeGetParams)      \
  X(cuGraphInstantiate)                \
  X(cuGraphLaunch)                     \
  X(cuGraphExecDestroy)                \
  X(cuGraphDestroy)

// Those that came with CUDA 12.3 and 12.4, and are null with an older driver.
#define WARPSMITH_NEWER_DRIVER_FUNCTIONS(X) \
  X(cuStreamGetCaptureInfo)                 \
  X(cuStreamGetGreenCtx)

/// Calls a driver function, and throws DeviceError with its name if it fails.
#define WARPSMITH_CU(function, ...) \
  ::warpsmith::runtime::cuda::check(::warpsmith::runtime::cuda::driver().function(__VA_ARGS__), #function)

namespace warpsmith::runtime::cuda {

struct Device {
  CUdevice handle = 0;
  DeviceInfo info;
  Processor processor;
};

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define WARPSMITH_MEMBER(function) decltype(&::function) function = nullptr;
  WARPSMITH_DRIVER_FUNCTIONS(WARPSMITH_MEMBER)
  WARPSMITH_NEWER_DRIVER_FUNCTIONS(WARPSMITH_MEMBER)
#undef WARPSMITH_MEMBER

  int version = 0;
  std::vector<Device> devices;  ///< Never empty.
};

/// Throws DeviceError with the diagnostic of cuda_availability. A failure is not remembered.
const Driver& driver();

/// Whether anyone in this process has started the driver. Neither loads nor starts it.
bool driver_running();

/// Throws InvalidInput for an ordinal that names no device.
const Device& device_at(int ordinal);

/// "13.0" for 13000.
std::string version_text(int version);

/// "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
std::string describe_failure(CUresult result, const char* call);

inline void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) throw DeviceError(describe_failure(result, call), result);
}

inline CUstream native(const Stream& stream) { return reinterpret_cast<CUstream>(stream.handle()); }

/// The legacy and per-thread streams, which stand for a stream of whichever context is current.
inline bool is_default(const Stream& stream) { return stream.handle() <= 2; }

inline bool is_capturing(const Stream& stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream != Stream()) WARPSMITH_CU(cuStreamIsCapturing, native(stream), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace warpsmith::runtime::cuda
