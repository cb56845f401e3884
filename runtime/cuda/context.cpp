#include "runtime/cuda/context.h"

#include <algorithm>
#include <atomic>

#include "base/fail.h"

namespace warpsmith::runtime::cuda {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<unsigned long long, std::unique_ptr<Context>> by_id;
  /// What device_of_green has found.
  std::map<std::pair<CUcontext, unsigned long long>, const Device*> green;
  /// By ordinal. Retained for the life of the process, as the CUDA runtime does.
  std::vector<std::atomic<CUcontext>> primaries{driver().devices.size()};
};

Registry& registry() {
  static auto* const immortal = new Registry;
  return *immortal;
}

CUcontext current_handle() {
  CUcontext current = nullptr;
  WARPSMITH_CU(cuCtxGetCurrent, &current);
  return current;
}

const Device& current_device() {
  CUdevice handle = 0;
  WARPSMITH_CU(cuCtxGetDevice, &handle);
  const auto found = std::ranges::find(driver().devices, handle, &Device::handle);
  if (found == driver().devices.end()) fail<DeviceError>("the current context is on an unknown device");
  return *found;
}

CUresult query_buffer_id(CUdeviceptr address, unsigned long long& id) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* answer = &id;
  return driver().cuPointerGetAttributes(1, &attribute, &answer, address);
}

/// The ".version 8.7" of PTX text, as "8.7".
std::string ptx_version(const std::string& ptx) {
  const std::size_t start = ptx.find_first_of("0123456789", ptx.find(".version"));
  if (start == std::string::npos) return "of this version";
  return ptx.substr(start, ptx.find_first_not_of("0123456789.", start) - start);
}

/// Returns what went wrong, or nothing.
std::string drain(const Context& context, std::span<const CUstream> streams) {
  try {
    context.run_for(Stream(streams.empty() ? nullptr : streams.front()), [&] {
      try {
        for (CUstream stream : streams) WARPSMITH_CU(cuStreamSynchronize, stream);
      } catch (const DeviceError&) {
        driver().cuCtxSynchronize();
        throw;
      }
    });
    return {};
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace

RelaxedCapture::RelaxedCapture() noexcept
    : exchanged_(driver().cuThreadExchangeStreamCaptureMode(&previous_) == CUDA_SUCCESS) {}

RelaxedCapture::~RelaxedCapture() {
  if (exchanged_) driver().cuThreadExchangeStreamCaptureMode(&previous_);
}

const Device& select_device(std::optional<int> device) {
  if (device) return device_at(*device);
  return current_handle() ? current_device() : device_at(0);
}

Context& Context::select(std::optional<int> device) {
  const Device& wanted = device_at(device.value_or(0));
  CUcontext current = current_handle();
  if (current && (!device || &current_device() == &wanted)) return of(current);
  return primary(wanted);
}

Context& Context::of_stream(const Stream& stream, std::optional<int> device) {
  if (is_default(stream)) return select(device);
  CUcontext owner = nullptr;
  WARPSMITH_CU(cuStreamGetCtx, native(stream), &owner);
  return of(owner);
}

Context& Context::of(CUcontext handle) {
  unsigned long long id = 0;
  WARPSMITH_CU(cuCtxGetId, handle, &id);
  return identified(handle, id);
}

Context& Context::primary(const Device& device) {
  std::atomic<CUcontext>& retained = registry().primaries[device.info.ordinal];
  if (CUcontext handle = retained) {
    unsigned long long id = 0;
    const CUresult result = driver().cuCtxGetId(handle, &id);
    if (result == CUDA_SUCCESS) return identified(handle, id);
    // After cudaDeviceReset the primary context stays inactive until someone retains it again.
    if (result != CUDA_ERROR_CONTEXT_IS_DESTROYED && result != CUDA_ERROR_INVALID_CONTEXT) {
      check(result, "cuCtxGetId");
    }
  }
  CUcontext handle = nullptr;
  WARPSMITH_CU(cuDevicePrimaryCtxRetain, &handle, device.handle);
  retained = handle;
  return of(handle);
}

const Device* Context::device_of_green(CUcontext handle, unsigned long long id) {
  if (!driver().cuStreamGetGreenCtx) return nullptr;
  const std::lock_guard lock(registry().mutex);
  if (const auto known = registry().green.find({handle, id}); known != registry().green.end())
    return known->second;
  const Device* device = nullptr;
  Context(handle).run([&] {
    // The driver answers only for a stream, and the default stream stands for the current context.
    const RelaxedCapture relaxed;
    CUgreenCtx green = nullptr;
    const CUresult result = driver().cuStreamGetGreenCtx(nullptr, &green);
    if (result != CUDA_ERROR_NOT_SUPPORTED) check(result, "cuStreamGetGreenCtx");
    if (green) device = &current_device();
  });
  return registry().green[{handle, id}] = device;
}

bool Context::includes(CUcontext other) const {
  if (other == handle_) return true;
  if (!other) return false;
  unsigned long long id = 0;
  WARPSMITH_CU(cuCtxGetId, other, &id);
  return device_of_green(other, id) == device_ && this == &primary(*device_);
}

Context& Context::identified(CUcontext handle, unsigned long long id) {
  thread_local unsigned long long last_id = 0;
  thread_local Context* last = nullptr;
  if (last && last_id == id) return *last;
  if (const Device* device = device_of_green(handle, id)) return primary(*device);

  const std::lock_guard lock(registry().mutex);
  std::unique_ptr<Context>& context = registry().by_id[id];
  if (!context) context.reset(new Context(handle));
  if (!context->device_) context->run([&] { context->set_up(); });
  last_id = id;
  last = context.get();
  return *last;
}

// An attempt that failed is resumed by the next, so nothing is made twice.
void Context::set_up() {
  const RelaxedCapture relaxed;
  if (!witness_) WARPSMITH_CU(cuMemAlloc, &witness_, 1);
  check(query_buffer_id(witness_, witness_id_), "cuPointerGetAttributes");
  if (!upload_stream_) WARPSMITH_CU(cuStreamCreate, &upload_stream_, CU_STREAM_NON_BLOCKING);
  if (!retire_stream_) WARPSMITH_CU(cuStreamCreate, &retire_stream_, CU_STREAM_NON_BLOCKING);
  if (!event_) WARPSMITH_CU(cuEventCreate, &event_, CU_EVENT_DISABLE_TIMING);
  device_ = &current_device();
}

bool Context::enter(bool green_may_stay) const {
  CUcontext current = current_handle();
  if (current == handle_ || (green_may_stay && includes(current))) return false;
  WARPSMITH_CU(cuCtxPushCurrent, handle_);
  return true;
}

CUresult Context::pop() noexcept {
  CUcontext popped = nullptr;
  return driver().cuCtxPopCurrent(&popped);
}

CUresult Context::probe() const noexcept {
  unsigned long long id = 0;
  const CUresult result = query_buffer_id(witness_, id);
  switch (result) {
    case CUDA_SUCCESS:
      return id == witness_id_ ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
    case CUDA_ERROR_DEINITIALIZED:    // The process is exiting.
    case CUDA_ERROR_NOT_INITIALIZED:  // This is a forked child.
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_INVALID_VALUE:
      return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    default:
      return result;
  }
}

void Context::require_alive() const {
  const CUresult result = probe();
  if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    fail("the CUDA context in which this object was made has been destroyed");
  }
  check(result, "cuPointerGetAttributes");
}

void Context::release(const std::function<void()>& destroy) const noexcept {
  if (probe() == CUDA_ERROR_CONTEXT_IS_DESTROYED) return;
  const RelaxedCapture relaxed;
  const bool pushed = driver().cuCtxPushCurrent(handle_) == CUDA_SUCCESS;
  destroy();
  if (pushed) pop();
}

void Context::require_own(const Stream& stream, const char* role) const {
  if (is_default(stream)) return;
  CUcontext owner = nullptr;
  WARPSMITH_CU(cuStreamGetCtx, native(stream), &owner);
  if (includes(owner)) return;
  const Device* other = nullptr;
  Context(owner).run([&] { other = &current_device(); });
  if (other != device_) {
    fail("{} belongs to CUDA device {}, but the work is on device {}", role, other->info.ordinal,
         device_->info.ordinal);
  }
  fail("{} belongs to another CUDA context; make that context current", role);
}

CUfunction Context::function(const std::string& key, const char* entry,
                             const std::function<std::string()>& ptx) {
  std::unique_lock all(modules_mutex_);
  SharedModule& shared = modules_[key];
  all.unlock();

  const std::lock_guard one(shared.mutex);
  if (shared.function) return shared.function;
  run([&] {
    const RelaxedCapture relaxed;
    CUmodule module = load_module(ptx());
    CUfunction found = nullptr;
    const CUresult result = driver().cuModuleGetFunction(&found, module, entry);
    if (result != CUDA_SUCCESS) driver().cuModuleUnload(module);
    check(result, "cuModuleGetFunction");
    shared.function = found;
  });
  return shared.function;
}

// A wait refers to the event's latest record at the time of the call, so one event serves everyone.
void Context::order(CUstream leader, CUstream follower) {
  const std::lock_guard lock(event_mutex_);
  WARPSMITH_CU(cuEventRecord, event_, leader);
  WARPSMITH_CU(cuStreamWaitEvent, follower, event_, 0);
}

void Context::upload(CUdeviceptr destination, std::span<const std::byte> bytes) const {
  const RelaxedCapture relaxed;
  run_and_wait(*this, upload_stream_, [&] {
    WARPSMITH_CU(cuMemcpyHtoDAsync, destination, bytes.data(), bytes.size(), upload_stream_);
  });
}

CUmodule load_module(const std::string& ptx) {
  std::string log(16384, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const RelaxedCapture relaxed;
  const CUresult result =
      driver().cuModuleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(), values.data());
  if (result == CUDA_SUCCESS) return module;

  log.resize(log.find('\0'));
  std::string message = describe_failure(result, "cuModuleLoadDataEx");
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    message = fmt::format("the CUDA driver is too old for PTX {}: it provides CUDA {}; update it. {}",
                          ptx_version(ptx), version_text(driver().version), message);
  }
  if (!log.empty()) message += ": " + log.substr(0, log.find('\n'));
  throw DeviceError(message, result, log);
}

void drain_and_rethrow(const Context& context, std::span<const CUstream> streams) {
  const std::string second = drain(context, streams);
  if (second.empty()) throw;
  const auto both = [&](const std::exception& first) {
    return fmt::format("{}; then, while waiting for the work already queued, {}", first.what(), second);
  };
  try {
    throw;
  } catch (const DeviceError& first) {
    throw DeviceError(both(first), first.result(), first.jit_log(), second);
  } catch (const std::exception& first) {
    throw DeviceError(both(first), 0, {}, second);
  }
}

}  // namespace warpsmith::runtime::cuda
