#include "runtime/cuda/borrow.h"

#include <algorithm>

#include "base/fail.h"

namespace warpsmith::runtime::cuda {
namespace {

/// A graph's memory does not exist until the graph runs, so only the graph that is being captured knows it.
std::optional<Allocation> find_in_capture(std::uintptr_t address, const Stream& stream) {
  if (!driver().cuStreamGetCaptureInfo || stream == Stream()) return {};
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  Context::of_stream(stream).run_for(stream, [&] {
    WARPSMITH_CU(cuStreamGetCaptureInfo, native(stream), &status, nullptr, &graph, nullptr, nullptr, nullptr);
  });
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return {};
  // A graph reuses the addresses that it has freed, so several of its allocations may hold this one.
  std::optional<Allocation> longest;
  for (const auto& [node, type] : nodes_of(graph)) {
    if (type != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
    CUDA_MEM_ALLOC_NODE_PARAMS made{};
    WARPSMITH_CU(cuGraphMemAllocNodeGetParams, node, &made);
    const Allocation found{.type = CU_MEMORYTYPE_DEVICE,
                           .device = made.poolProps.location.id,
                           .start = made.dptr,
                           .size = made.bytesize};
    if (found.covers(address, 1) && !(longest && longest->covers(found.start + found.size, 0)))
      longest = found;
  }
  return longest;
}

Allocation checked_allocation(const NamedMemory& named, const Stream& stream) {
  Allocation found = find_allocation(named.address);
  // The range of a virtual mapping is all that was reserved, which may have no memory behind its end.
  bool is_mapped =
      found.context || find_allocation(named.address + named.bytes - 1).type == CU_MEMORYTYPE_DEVICE;
  if (!named.must_be_plain &&
      !(found.type == CU_MEMORYTYPE_DEVICE && is_mapped && found.covers(named.address, named.bytes))) {
    if (const std::optional<Allocation> of_graph = find_in_capture(named.address, stream)) {
      found = *of_graph;
      is_mapped = true;
    }
  }
  if (found.managed && named.must_be_plain)
    fail("{} is managed memory; integers must be in ordinary device memory", named.name);
  if (found.type == CU_MEMORYTYPE_HOST) fail("{} is pinned host memory, not device memory", named.name);
  if (found.type != CU_MEMORYTYPE_DEVICE) {
    fail("{} is not device memory: address {:#x} is host memory, or was freed", named.name, named.address);
  }
  if (!found.covers(named.address, named.bytes)) {
    fail("{} needs {} bytes, but its allocation ends after {}", named.name, named.bytes,
         found.start + found.size - named.address);
  }
  if (!is_mapped) fail("{} needs {} bytes, but its allocation ends before that", named.name, named.bytes);
  return found;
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

std::vector<std::pair<CUgraphNode, CUgraphNodeType>> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  WARPSMITH_CU(cuGraphGetNodes, graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) WARPSMITH_CU(cuGraphGetNodes, graph, nodes.data(), &count);
  std::vector<std::pair<CUgraphNode, CUgraphNodeType>> typed(count);
  for (std::size_t i = 0; i < count; ++i) {
    typed[i].first = nodes[i];
    WARPSMITH_CU(cuGraphNodeGetType, nodes[i], &typed[i].second);
  }
  return typed;
}

Context& borrow(std::span<const NamedMemory> arrays, const Stream& stream) {
  Context* context = nullptr;
  const char* first = nullptr;
  Allocation found;
  for (const NamedMemory& named : arrays) {
    if (named.bytes == 0) continue;
    // Arrays from a caching allocator often lie in one allocation, which then needs only one query.
    if (found.context && !found.managed && found.covers(named.address, named.bytes)) continue;
    found = checked_allocation(named, stream);
    // Every device and context can reach managed memory, so it leaves the choice to the others.
    if (found.managed) continue;
    if (!context) {
      context = &Context::select(found.device);
      first = named.name;
    }
    if (found.device != context->device().info.ordinal) {
      fail("{} is on CUDA device {}, but {} is on device {}", named.name, found.device, first,
           context->device().info.ordinal);
    }
    if (found.context && !context->includes(found.context)) {
      fail("{} was allocated in another CUDA context; make that context current", named.name);
    }
  }
  if (!context) return Context::of_stream(stream, found.managed ? std::optional(found.device) : std::nullopt);
  context->require_own(stream);
  return *context;
}

template <class Action>
void Producers::for_each(const Action& action) const {
  for (auto producer = streams_.begin(); producer != streams_.end(); ++producer) {
    if (*producer == consumer_ || std::find(streams_.begin(), producer, *producer) != producer) continue;
    // A graph cannot depend on work outside it: whoever launches the graph orders it with the producer.
    if (is_capturing(consumer_) == is_capturing(*producer)) action(*producer);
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
    if (!is_capturing(consumer_)) context_.order(native(consumer_), native(producer));
  });
}

}  // namespace warpsmith::runtime::cuda
