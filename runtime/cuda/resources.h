// Owners of what we allocate through the driver. Their context need not be current.
#pragma once

#include <list>

#include "runtime/cuda/context.h"

namespace warpsmith::runtime::cuda {

template <class Handle>
class Owned {
 public:
  using Destroy = CUresult (*)(Handle);

  Owned() = default;
  Owned(const Context& context, Handle handle, Destroy destroy)
      : context_(&context), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { swap(other); }
  Owned& operator=(Owned&& other) noexcept {
    Owned(std::move(other)).swap(*this);
    return *this;
  }
  ~Owned() {
    if (handle_) context_->release([this] { destroy_(handle_); });
  }

  Handle get() const { return handle_; }

 private:
  void swap(Owned& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
  }

  const Context* context_ = nullptr;
  Handle handle_{};
  Destroy destroy_ = nullptr;
};

using DeviceMemory = Owned<CUdeviceptr>;
using PinnedMemory = Owned<void*>;

/// No bytes give a null address.
DeviceMemory allocate_device(const Context& context, std::size_t bytes);
PinnedMemory allocate_pinned(const Context& context, std::size_t bytes);
/// A stream that does not synchronize with the legacy one.
Owned<CUstream> create_stream(const Context& context);
Owned<CUevent> create_event(const Context& context, unsigned flags);

/// Device memory that is freed behind the work on the context's retire stream. cuMemFree would wait for all
/// work on the device, which is what happens where the device has no memory pools.
class RetiredMemory {
 public:
  /// Usable by the work that follows on the context's upload stream.
  RetiredMemory(const Context& context, std::size_t bytes);
  RetiredMemory(const RetiredMemory&) = delete;
  RetiredMemory& operator=(const RetiredMemory&) = delete;
  ~RetiredMemory();

  CUdeviceptr get() const { return pooled_ ? pooled_ : plain_.get(); }

 private:
  const Context& context_;
  CUdeviceptr pooled_ = 0;
  DeviceMemory plain_;
};

/// A `Thing(context)` for the length of one call. Things are kept for later calls until the context ends,
/// because freeing their memory would wait for all of the caller's streams.
template <class Thing>
class Loan {
 public:
  explicit Loan(const Context& context) : context_(context) {
    std::unique_lock lock(pool().mutex);
    std::list<Thing>& idle = pool().idle[&context];
    if (!idle.empty()) held_.splice(held_.end(), idle, idle.begin());
    lock.unlock();
    if (held_.empty()) held_.emplace_back(context);
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    const std::lock_guard lock(pool().mutex);
    std::list<Thing>& idle = pool().idle[&context_];
    idle.splice(idle.begin(), held_);
  }

  Thing* operator->() { return &held_.front(); }

 private:
  struct Pool {
    std::mutex mutex;
    std::map<const Context*, std::list<Thing>> idle;
  };
  static Pool& pool() {
    static auto* const immortal = new Pool;
    return *immortal;
  }

  const Context& context_;
  std::list<Thing> held_;
};

}  // namespace warpsmith::runtime::cuda
