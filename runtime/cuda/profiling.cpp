// The device half of warpsmith/profiling.h.
#include "warpsmith/profiling.h"

#include "base/fail.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/resources.h"

namespace warpsmith {

using namespace runtime::cuda;

namespace {

void require_equal(std::size_t from, std::size_t to) {
  if (from != to) fail("cannot copy {} bytes to an array of {}", from, to);
}

template <class Copy>
void enqueue_copy(std::initializer_list<NamedMemory> views, const Stream& stream, const Copy& copy) {
  if (views.begin()->bytes != 0) borrow(views, stream).run_for(stream, copy);
}

GraphNodes count_nodes(CUgraph graph) {
  GraphNodes counts;
  for (const auto& [node, type] : nodes_of(graph)) {
    ++(type == CU_GRAPH_NODE_TYPE_KERNEL   ? counts.kernels
       : type == CU_GRAPH_NODE_TYPE_MEMCPY ? counts.copies
       : type == CU_GRAPH_NODE_TYPE_MEMSET ? counts.memsets
                                           : counts.others);
  }
  return counts;
}

}  // namespace

OwnedStream::OwnedStream(std::optional<int> device) {
  const Context& context = Context::select(device);
  const auto owned = std::make_shared<Owned<CUstream>>(create_stream(context));
  stream_ = Stream(owned->get());
  owner_ = owned;
}

double time_on_device(const Stream& stream, const std::function<void()>& enqueue) {
  const Context& context = Context::of_stream(stream);
  float milliseconds = 0;
  context.run_for(stream, [&] {
    const Owned<CUevent> start = create_event(context, CU_EVENT_DEFAULT),
                         stop = create_event(context, CU_EVENT_DEFAULT);
    WARPSMITH_CU(cuEventRecord, start.get(), native(stream));
    enqueue();
    WARPSMITH_CU(cuEventRecord, stop.get(), native(stream));
    WARPSMITH_CU(cuEventSynchronize, stop.get());
    WARPSMITH_CU(cuEventElapsedTime, &milliseconds, start.get(), stop.get());
  });
  return milliseconds * 1e-3;
}

void copy_on_device(const DeviceView& from, const DeviceView& to, const Stream& stream) {
  require_equal(from.size_bytes(), to.size_bytes());
  enqueue_copy(
      {{from.address(), from.size_bytes(), "the source"}, {to.address(), to.size_bytes(), "the destination"}},
      stream, [&] {
        WARPSMITH_CU(cuMemcpyDtoDAsync, to.address(), from.address(), from.size_bytes(), native(stream));
      });
}

void copy_to_device(std::span<const std::byte> from, const DeviceView& to, const Stream& stream) {
  require_equal(from.size(), to.size_bytes());
  enqueue_copy({{to.address(), to.size_bytes(), "the destination"}}, stream, [&] {
    WARPSMITH_CU(cuMemcpyHtoDAsync, to.address(), from.data(), from.size(), native(stream));
  });
}

void copy_to_host(const DeviceView& from, std::span<std::byte> to, const Stream& stream) {
  require_equal(from.size_bytes(), to.size());
  enqueue_copy({{from.address(), from.size_bytes(), "the source"}}, stream, [&] {
    WARPSMITH_CU(cuMemcpyDtoHAsync, to.data(), from.address(), to.size(), native(stream));
  });
}

GraphNodes capture_graph(const Stream& stream, const std::function<void()>& enqueue, int replays) {
  const Context& context = Context::of_stream(stream);
  GraphNodes counts;
  context.run([&] {
    // The strictest mode, in which an allocation or a wait on any thread fails the capture.
    WARPSMITH_CU(cuStreamBeginCapture, native(stream), CU_STREAM_CAPTURE_MODE_GLOBAL);
    std::exception_ptr failure;
    try {
      enqueue();
    } catch (...) {
      failure = std::current_exception();
    }
    CUgraph captured = nullptr;
    const CUresult ended = driver().cuStreamEndCapture(native(stream), &captured);
    const Owned<CUgraph> graph(context, captured, driver().cuGraphDestroy);
    if (failure) std::rethrow_exception(failure);
    check(ended, "cuStreamEndCapture");
    counts = count_nodes(captured);
    if (replays == 0) return;

    CUgraphExec instantiated = nullptr;
    WARPSMITH_CU(cuGraphInstantiate, &instantiated, captured, 0);
    const Owned<CUgraphExec> executable(context, instantiated, driver().cuGraphExecDestroy);
    run_and_wait(context, native(stream), [&] {
      for (int i = 0; i < replays; ++i) WARPSMITH_CU(cuGraphLaunch, instantiated, native(stream));
    });
  });
  return counts;
}

}  // namespace warpsmith
