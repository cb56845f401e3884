// Owners of what we allocate through the driver. Making one needs its context to be current; destroying does
// not.
#pragma once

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
Owned<CUevent> create_timing_event(const Context& context);

}  // namespace warpsmith::runtime::cuda
