#include "runtime/cuda/borrow.h"

#include <algorithm>

#include "base/fail.h"

namespace warpsmith::runtime::cuda {
namespace {

Allocation checked_allocation(const NamedMemory& named) {
  const Allocation found = find_allocation(named.address);
  if (found.managed) fail("{} is managed memory; it must be ordinary device memory", named.name);
  if (found.type == CU_MEMORYTYPE_HOST) fail("{} is pinned host memory, not device memory", named.name);
  if (found.type != CU_MEMORYTYPE_DEVICE) {
    fail("{} is not device memory: address {:#x} is host memory, or was freed", named.name, named.address);
  }
  if (!found.covers(named.address, named.bytes)) {
    fail("{} needs {} bytes, but its allocation ends after {}", named.name, named.bytes,
         found.start + found.size - named.address);
  }
  // The range of a virtual mapping is all that was reserved, which may have no memory behind its end.
  if (!found.context && find_allocation(named.address + named.bytes - 1).type != CU_MEMORYTYPE_DEVICE) {
    fail("{} needs {} bytes, but its allocation ends before that", named.name, named.bytes);
  }
  return found;
}

bool capturing(const Stream& stream) {
  if (stream == Stream()) return false;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  WARPSMITH_CU(cuStreamIsCapturing, native(stream), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

Allocation find_allocation(std::uintptr_t address) {
  Allocation found;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_CONTEXT,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, attributes.size()> answers{&found.type,   &found.managed,
                                               &found.device, static_cast<void*>(&found.context),
                                               &found.start,  &found.size};
  WARPSMITH_CU(cuPointerGetAttributes, attributes.size(), attributes.data(), answers.data(), address);
  return found;
}

Context& borrow(std::span<const NamedMemory> arrays, const Stream& stream) {
  Context* context = nullptr;
  const char* first = nullptr;
  Allocation found;
  for (const NamedMemory& named : arrays) {
    if (named.bytes == 0) continue;
    // Arrays from a caching allocator often lie in one allocation, which then needs only one query.
    if (found.context && found.covers(named.address, named.bytes)) continue;
    found = checked_allocation(named);
    if (!context) {
      context = &Context::select(found.device);
      first = named.name;
    }
    if (found.device != context->device().info.ordinal) {
      fail("{} is on CUDA device {}, but {} is on device {}", named.name, found.device, first,
           context->device().info.ordinal);
    }
    if (found.context && found.context != context->handle()) {
      fail("{} was allocated in another CUDA context; make that context current", named.name);
    }
  }
  if (!context) return Context::of_stream(stream);
  context->require_own(stream);
  return *context;
}

template <class Action>
void Producers::for_each(const Action& action) const {
  for (auto producer = streams_.begin(); producer != streams_.end(); ++producer) {
    if (*producer == consumer_ || std::find(streams_.begin(), producer, *producer) != producer) continue;
    // A graph cannot depend on work outside it: whoever launches the graph orders it with the producer.
    if (capturing(consumer_) == capturing(*producer)) action(*producer);
  }
}

void Producers::acquire() const {
  for_each([&](const Stream& producer) {
    context_.require_own(producer, "an array's stream");
    context_.order(native(producer), native(consumer_));
  });
}

void Producers::hand_back() const {
  for_each([&](const Stream& producer) {
    // Inside a capture this would leave the producer's stream unjoined.
    if (!capturing(consumer_)) context_.order(native(consumer_), native(producer));
  });
}

}  // namespace warpsmith::runtime::cuda
