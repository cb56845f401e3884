// What the driver must confirm before we touch someone else's device memory, and ordering with its producer.
#pragma once

#include "runtime/cuda/context.h"

namespace warpsmith::runtime::cuda {

/// What the driver knows of an address; all zeros for ordinary host memory.
struct Allocation {
  unsigned type = 0;  ///< A CUmemorytype.
  unsigned managed = 0;
  int device = 0;
  CUcontext context = nullptr;  ///< Null for memory from a stream-ordered pool or a virtual mapping.
  CUdeviceptr start = 0;
  std::size_t size = 0;

  bool covers(std::uintptr_t address, std::size_t bytes) const {
    return address >= start && address - start <= size && bytes <= size - (address - start);
  }
};

Allocation find_allocation(std::uintptr_t address);

struct NamedMemory {
  std::uintptr_t address = 0;
  std::size_t bytes = 0;
  const char* name = "";  ///< For messages: "input x".
  /// Refuses managed memory and memory of a graph, as views of integers do.
  bool must_be_plain = false;
};

inline NamedMemory named_memory(const DeviceView& view, const char* name) {
  return {view.address(), view.size_bytes(), name, view.type() != ElementType::f64};
}

std::vector<std::pair<CUgraphNode, CUgraphNodeType>> nodes_of(CUgraph graph);

/// Checks that the arrays lie in managed memory or in device memory of one device, and that they and the
/// streams belong to the context that the work will run in, which it returns. Throws InvalidInput.
Context& borrow(std::span<const NamedMemory> arrays, const Stream& stream);

/// The streams on which the producers of a call's arrays work. Needs the context to be current.
class Producers {
 public:
  Producers(Context& context, std::span<const Stream> streams, const Stream& consumer)
      : context_(context), streams_(streams), consumer_(consumer) {}

  /// The consumer waits for what the producers have queued.
  void acquire() const;
  /// The producers wait for the consumer, so that their pools cannot reuse an array that a kernel still
  /// reads.
  void hand_back() const;

 private:
  template <class Action>
  void for_each(const Action& action) const;

  Context& context_;
  std::span<const Stream> streams_;
  Stream consumer_;
};

}  // namespace warpsmith::runtime::cuda
