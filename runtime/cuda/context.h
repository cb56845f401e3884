// A CUDA context that we work in but do not own, and what we keep in it for the life of the process.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "runtime/cuda/driver.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime::cuda {

/// Lets this thread allocate and load while some stream is being captured into a graph, which would otherwise
/// end that capture with an error.
class RelaxedCapture {
 public:
  RelaxedCapture() noexcept;
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture();

 private:
  CUstreamCaptureMode previous_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_;
};

/// There is one for each context ever seen, and none is destroyed, so its address identifies the context.
/// A green context is a share of its device's primary context, and counts as that.
class Context {
 public:
  /// The caller's context if it is on `device`, else that device's primary context. Without a device: the
  /// caller's context, else the primary context of the first device.
  static Context& select(std::optional<int> device = {});
  /// The stream's context; for a default stream, the one that `device` selects.
  static Context& of_stream(const Stream& stream, std::optional<int> device = {});

  CUcontext handle() const { return handle_; }
  const Device& device() const { return *device_; }
  Target target() const { return Target::for_device(device_->info.major, device_->info.minor); }

  /// Whether memory or a stream of that context is of this one.
  bool includes(CUcontext other) const;

  /// Calls `body` with this context current, and restores the caller's.
  template <class Body>
  void run(const Body& body) const {
    run_for(std::nullopt, body);
  }
  /// The same for work on a stream. The caller's green context stays current if the stream is its default
  /// one.
  template <class Body>
  void run_for(const std::optional<Stream>& stream, const Body& body) const {
    const bool pushed = enter(stream && is_default(*stream));
    try {
      body();
    } catch (...) {
      if (pushed) pop();
      throw;
    }
    if (pushed) check(pop(), "cuCtxPopCurrent");
  }

  /// Throws InvalidInput if the context was destroyed.
  void require_alive() const;

  /// Frees something, for a destructor. Does nothing once the context is gone, which freed it already.
  void release(const std::function<void()>& destroy) const noexcept;

  /// Throws InvalidInput unless the stream belongs to this context.
  void require_own(const Stream& stream, const char* role = "the stream") const;

  /// The stream on which memory is allocated and filled, and that on which it is freed. Neither synchronizes
  /// with a stream of the caller.
  CUstream upload_stream() const { return upload_stream_; }
  CUstream retire_stream() const { return retire_stream_; }

  /// The entry of the module known as `key`, which is loaded from `ptx()` once for all callers. It is never
  /// unloaded, since a captured graph may still run it.
  CUfunction function(const std::string& key, const char* entry, const std::function<std::string()>& ptx);

  /// Makes later work on `follower` wait for the work now on `leader`, without blocking the host. The context
  /// must be current.
  void order(CUstream leader, CUstream follower);

  /// Copies to the device and waits, without involving any stream of the caller.
  void upload(CUdeviceptr destination, std::span<const std::byte> bytes) const;

 private:
  struct SharedModule {
    std::mutex mutex;
    CUfunction function = nullptr;
  };

  explicit Context(CUcontext handle) : handle_(handle) {}
  static Context& of(CUcontext handle);
  static Context& primary(const Device& device);
  static Context& identified(CUcontext handle, unsigned long long id);
  void set_up();
  bool enter(bool green_may_stay) const;
  /// Null unless the context is a green one.
  static const Device* device_of_green(CUcontext handle, unsigned long long id);
  static CUresult pop() noexcept;
  /// CUDA_ERROR_CONTEXT_IS_DESTROYED once the context is out of reach, for whatever reason.
  CUresult probe() const noexcept;

  CUcontext handle_;
  const Device* device_ = nullptr;
  // A destroyed context's handle must not be passed to the driver, but any address may be. So one small
  // allocation tells whether the context still exists.
  CUdeviceptr witness_ = 0;
  unsigned long long witness_id_ = 0;
  CUstream upload_stream_ = nullptr, retire_stream_ = nullptr;
  std::mutex event_mutex_;
  CUevent event_ = nullptr;
  std::mutex modules_mutex_;
  std::map<std::string, SharedModule> modules_;
};

/// The device that Context::select would work on. Creates no context.
const Device& select_device(std::optional<int> device);

/// Loads PTX into the current context. A DeviceError carries the compiler's log.
CUmodule load_module(const std::string& ptx);

/// For a catch block: waits for the streams while the caller still owns the buffers that they use, and
/// rethrows. If waiting fails too, that is attached to the first error.
[[noreturn]] void drain_and_rethrow(const Context& context, std::span<const CUstream> streams);

/// Runs `enqueue` in the context and waits for the stream, whether or not it throws.
template <class Enqueue>
void run_and_wait(const Context& context, CUstream stream, const Enqueue& enqueue) {
  context.run_for(Stream(stream), [&] {
    try {
      enqueue();
      WARPSMITH_CU(cuStreamSynchronize, stream);
    } catch (...) {
      drain_and_rethrow(context, {&stream, 1});
    }
  });
}

}  // namespace warpsmith::runtime::cuda
