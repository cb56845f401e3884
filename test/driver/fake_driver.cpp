#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

#include "test/driver/fake_state.h"

using fake::Memory;
using fake::state;

namespace {

thread_local std::array<CUcontext, 16> stack;
thread_local std::size_t depth = 0;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUcontext current() { return depth == 0 ? nullptr : stack[depth - 1]; }

/// A green context shares everything with its primary context, except its default stream.
CUcontext whole(CUcontext context) { return context && context->primary ? context->primary : context; }

using Lock = std::lock_guard<std::recursive_mutex>;

/// Runs the body of a driver function, unless the call is to fail. A body that returns nothing succeeds.
template <class Body>
CUresult call(const char* name, const Body& body) {
  const Lock lock(state().mutex);
  if (state().fails(name)) return state().failure;
  if constexpr (std::is_void_v<decltype(body())>) {
    return body(), CUDA_SUCCESS;
  } else {
    return body();
  }
}

template <class Body>
CUresult call_in_context(const char* name, const Body& body) {
  const Lock lock(state().mutex);
  if (current() && current()->id != 0) return call(name, body);
  return call(name, [] { return state().misuse("no current context"); });
}

/// For what cannot be left undone: the body runs, and only the result says otherwise.
template <class Body>
CUresult call_regardless(const char* name, const Body& body) {
  const Lock lock(state().mutex);
  const bool fails = state().fails(name);
  body();
  return fails ? state().failure : CUDA_SUCCESS;
}

void require_no_capture() {
  state().for_each_stream([](const CUstream_st& stream) {
    if (stream.capturing && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
      state().misuse("during a capture");
  });
}

template <class Object>
Object* create(fake::Live<Object>& live) {
  const auto object = std::make_shared<Object>();
  object->context = current();
  return live.emplace(object.get(), object).first->first;
}

template <class Object>
void destroy(fake::Live<Object>& live, Object* object) {
  if (live.erase(object) == 0) state().misuse("no such object");
}

std::shared_ptr<CUstream_st> resolve(CUstream handle) {
  if (reinterpret_cast<std::uintptr_t>(handle) <= 2) return state().legacy_streams.at(current());
  return state().streams.at(handle);
}

CUresult enqueue(CUstream handle, CUstream_st::Work work) {
  const auto stream = resolve(handle);
  if (whole(stream->context) != whole(current())) return state().misuse("a stream of another context");
  if (!stream->capturing) stream->queue.push_back(std::move(work));
  return CUDA_SUCCESS;
}

CUresult enqueue_copy(const char* name, const void* to, const void* from, std::size_t bytes,
                      CUstream stream) {
  return call_in_context(name, [&] {
    const std::vector addresses{reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from)};
    for (const std::uintptr_t address : addresses) {
      if (state().allocation_at(address) != state().allocation_at(address + bytes - 1)) {
        return state().misuse("a copy passes the end of an allocation");
      }
    }
    return enqueue(stream, {[=] { std::memcpy(const_cast<void*>(to), from, bytes); }, addresses});
  });
}

void free_memory(std::uintptr_t address) {
  require_no_capture();
  const fake::Allocation* freed = state().allocation_at(address);
  const auto inside = [&](std::uintptr_t used) { return freed && state().allocation_at(used) == freed; };
  state().for_each_stream([&](CUstream_st& stream) {
    if (std::ranges::none_of(stream.queue,
                             [&](auto& work) { return std::ranges::any_of(work.addresses, inside); })) {
      return;
    }
    state().misuse("queued work uses the memory");
    stream.run_all();
  });
  if (state().allocations.erase(address) == 0) state().misuse("no such allocation");
}

void write_attribute(CUpointer_attribute attribute, void* answer, std::uintptr_t address) {
  const fake::Allocation* found = state().allocation_at(address);
  const auto start = found ? reinterpret_cast<std::uintptr_t>(found->bytes.data()) : 0;
  if (found && found->kind == Memory::half_mapped && address - start >= found->bytes.size() / 2)
    found = nullptr;
  const auto write = [&](auto value) { *static_cast<decltype(value)*>(answer) = value; };
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return write(!found                          ? 0
                   : found->kind == Memory::pinned ? int{CU_MEMORYTYPE_HOST}
                                                   : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return write(int{found && found->kind == Memory::managed});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return write(found ? found->context->device : -2);
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return write(found && found->kind < Memory::pool ? found->context : nullptr);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      return write(found ? found->id : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return write(found ? start : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return write(found ? found->bytes.size() : 0);
    default:
      state().misuse("an attribute that the fake lacks");
  }
}

/// Reads parameters of 32 and 64 bits, and arrays of bytes.
CUfunc_st read_entry(const CUmod_st& module, const std::string& name) {
  CUfunc_st function{module.context, name};
  const std::string& ptx = module.ptx;
  const std::size_t start = ptx.find(".entry " + name + "("), end = ptx.find(')', start);
  for (std::size_t at = ptx.find(".param", start); at < end; at = ptx.find(".param", at + 1)) {
    const std::string text = ptx.substr(at, ptx.find_first_of(",)", at) - at);
    const std::size_t bracket = text.find('['), scalar = text.find("32 ") == std::string::npos ? 8 : 4;
    function.parameter_bytes.push_back(bracket == std::string::npos ? scalar
                                                                    : std::stoul(text.substr(bracket + 1)));
  }
  return function;
}

[[maybe_unused]] const bool announced =
    state().mode == "announce" && std::fputs("fake driver loaded\n", stderr) >= 0;

}  // namespace

namespace fake {

void set_kernel(std::function<void(const Launch&)> kernel) { state().kernel = std::move(kernel); }

void fail_calls(int skipped, int count) {
  fail_function("", injected, count);
  state().calls_to_skip = skipped;
}

void fail_function(const std::string& name, CUresult result, int count) {
  state().function_to_fail = name;
  state().failure = result;
  state().calls_to_fail = count;
}

std::vector<std::string> stop_failing() {
  state().calls_to_fail = 0;
  return std::exchange(state().failed, {});
}

std::vector<std::string> take_calls() { return std::exchange(state().calls, {}); }
std::vector<std::string> take_misuses() { return std::exchange(state().misuses, {}); }
std::size_t context_stack_depth() { return depth; }

Usage usage() {
  State& all = state();
  Usage used{all.allocations.size() + all.streams.size() + all.events.size() + all.modules.size()};
  for (const auto& [address, allocation] : all.allocations) used.bytes += allocation->bytes.size();
  all.for_each_stream([&](const CUstream_st& stream) { used.queued += stream.queue.size(); });
  return used;
}

CUcontext create_context(int device) {
  auto& contexts = state().contexts;
  const auto destroyed = std::ranges::find(contexts, 0, &CUctx_st::id);
  CUcontext context = destroyed == contexts.end() ? &contexts.emplace_back() : &*destroyed;
  *context = {device, ++state().last_id};
  state().legacy_streams[context] = std::make_shared<CUstream_st>(CUstream_st{context});
  return context;
}

CUcontext create_green_context(int device) {
  CUcontext context = create_context(device);
  context->primary = state().primaries.at(device);
  return context;
}

void destroy_context(CUcontext context) {
  const auto inside = [&](const auto& entry) { return entry.second->context == context; };
  std::erase_if(state().allocations, inside);
  std::erase_if(state().streams, inside);
  std::erase_if(state().legacy_streams, inside);
  std::erase_if(state().events, inside);
  std::erase_if(state().modules, inside);
  std::erase_if(state().primaries, [&](const auto& entry) { return entry.second == context; });
  context->id = 0;
}

void* allocate(Memory kind, std::size_t bytes) {
  require_no_capture();
  const auto allocation = std::make_shared<Allocation>(
      Allocation{current(), kind, ++state().last_id, std::vector(bytes, std::byte{0xcd})});
  state().allocations[reinterpret_cast<std::uintptr_t>(allocation->bytes.data())] = allocation;
  return allocation->bytes.data();
}

}  // namespace fake

// Starting, and devices.

CUresult cuInit(unsigned) {
  return call(__func__, [] {
    state().initialized = true;
    return state().mode == "no_device" ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
  });
}
CUresult cuDriverGetVersion(int* version) {
  if (state().mode == "stub") return CUDA_ERROR_STUB_LIBRARY;
  return call(__func__, [&] { *version = state().mode == "old" ? 11040 : 12020; });
}
CUresult cuGetErrorName(CUresult result, const char** name) {
  *name = result == fake::injected ? "CUDA_ERROR_ECC_UNCORRECTABLE" : "CUDA_ERROR_OTHER";
  return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char** text) { return *text = "injected", CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) {
  return call(__func__,
              [&] { return *count = 2, state().initialized ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED; });
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, [&] { *device = ordinal; });
}
CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return call(__func__, [&] { std::snprintf(name, size, "Fake GPU %d", device); });
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
      {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2}};
  return call(__func__, [&] { *value = values.at(attribute); });
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  return call(__func__, [&] { *bytes = 1 << 30; });
}

// Contexts.

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call(__func__, [&] {
    CUcontext& primary = state().primaries[device];
    *context = primary = primary ? primary : fake::create_context(device);
  });
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return call(__func__, [&] { *context = current(); });
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return call_in_context(__func__, [&] { *device = current()->device; });
}
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return call(__func__,
              [&] { return (*id = context->id) != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED; });
}
CUresult cuCtxPushCurrent(CUcontext context) {
  return call(__func__, [&] {
    if (context->id == 0) state().misuse("a destroyed context");
    stack.at(depth++) = context;
  });
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  return call_regardless(__func__, [&] { *context = stack.at(--depth); });
}
CUresult cuCtxSynchronize() {
  return call_in_context(__func__, [] { state().for_each_stream(&CUstream_st::run_all); });
}

// Memory.

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr address) {
  return call(__func__, [&] {
    for (unsigned i = 0; i < count; ++i) write_attribute(attributes[i], answers[i], address);
  });
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return call_in_context(__func__,
                         [&] { *address = reinterpret_cast<CUdeviceptr>(allocate(Memory::device, bytes)); });
}
CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) {
  return call_in_context(__func__, [&] { *address = allocate(Memory::pinned, bytes); });
}
CUresult cuMemFree(CUdeviceptr address) {
  return call_regardless(__func__, [&] { free_memory(address); });
}
CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return call_in_context(__func__, [&] {
    if (!resolve(stream)->capturing) {
      *address = reinterpret_cast<CUdeviceptr>(allocate(Memory::pool, bytes));
      return;
    }
    auto& nodes = resolve(stream)->nodes;
    *address = (nodes.size() + 1) << 40;
    nodes.push_back(
        {.poolProps = {.location = {.id = current()->device}}, .bytesize = bytes, .dptr = *address});
  });
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call_regardless(__func__, [&] {
    const bool idle = stream->queue.empty();
    stream->queue.push_back({[address] { free_memory(address); }});
    if (idle) stream->run_all();
  });
}
CUresult cuMemFreeHost(void* address) {
  return call_regardless(__func__, [&] { free_memory(reinterpret_cast<std::uintptr_t>(address)); });
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return enqueue_copy(__func__, reinterpret_cast<void*>(to), from, bytes, stream);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return enqueue_copy(__func__, to, reinterpret_cast<void*>(from), bytes, stream);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return enqueue_copy(__func__, reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes, stream);
}

// Modules and launches.

CUresult cuModuleLoadDataEx(CUmodule* module, const void* ptx, unsigned, CUjit_option*, void** values) {
  return call_in_context(__func__, [&] {
    require_no_capture();
    if (state().mode == "old_ptx") {
      std::snprintf(static_cast<char*>(values[0]), reinterpret_cast<size_t>(values[1]),
                    "Unsupported .version");
      return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    }
    *module = create(state().modules);
    (*module)->ptx = static_cast<const char*>(ptx);
    return CUDA_SUCCESS;
  });
}
CUresult cuModuleUnload(CUmodule module) {
  return call_regardless(__func__, [&] { destroy(state().modules, module); });
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call(__func__, [&] { *function = &module->functions.emplace_back(read_entry(*module, name)); });
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
  return call(__func__, [] {});
}
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                        unsigned, unsigned, CUstream stream, void** arguments, void**) {
  return call_in_context(__func__, [&] {
    if (function->context != whole(current())) return state().misuse("a module of another context");
    if (blocks == 0) return state().misuse("an empty grid");
    fake::Launch launch{function->entry, std::size_t{blocks} * threads};
    std::vector<std::uintptr_t> addresses;
    for (const std::size_t bytes : function->parameter_bytes) {
      std::memcpy(launch.arguments.emplace_back((bytes + 7) / 8).data(), *arguments++, bytes);
      addresses.insert(addresses.end(), launch.arguments.back().begin(), launch.arguments.back().end());
    }
    return enqueue(stream, {[launch] { state().kernel(launch); }, addresses});
  });
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void**) {
  return cuLaunchKernel(function, config->gridDimX, 1, 1, config->blockDimX, 1, 1, 0, config->hStream,
                        arguments, nullptr);
}
CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*,
                                const cuuint64_t*, const cuuint32_t*, const cuuint32_t*,
                                CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion,
                                CUtensorMapFloatOOBfill) {
  return call_in_context(__func__, [&] { *map = {}; });
}

// Streams and events.

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return call_in_context(__func__, [&] { *stream = create(state().streams); });
}
CUresult cuStreamDestroy(CUstream stream) {
  return call_regardless(__func__, [&] {
    stream->run_all();
    destroy(state().streams, stream);
  });
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call(__func__, [&] { *context = resolve(stream)->context; });
}
CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* green) {
  return call_in_context(__func__, [&] {
    CUcontext context = resolve(stream)->context;
    *green = context->primary ? reinterpret_cast<CUgreenCtx>(context) : nullptr;
  });
}
CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return call_in_context(__func__, [&] {
    if (resolve(stream)->id == 0) resolve(stream)->id = ++state().last_id;
    *id = resolve(stream)->id;
  });
}
CUresult cuStreamSynchronize(CUstream stream) {
  return call_in_context(__func__, [&] {
    require_no_capture();
    resolve(stream)->run_all();
  });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  return call_in_context(__func__, [&] {
    if (resolve(stream)->capturing != event->stream->capturing) return state().misuse("across a capture");
    return enqueue(stream, {[record = *event] { record.stream->run_until(record.position); }});
  });
}
CUresult cuEventCreate(CUevent* event, unsigned) {
  return call_in_context(__func__, [&] { *event = create(state().events); });
}
CUresult cuEventDestroy(CUevent event) {
  return call_regardless(__func__, [&] { destroy(state().events, event); });
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call_in_context(__func__, [&] {
    event->stream = resolve(stream);
    event->position = event->stream->finished + event->stream->queue.size();
  });
}
CUresult cuEventQuery(CUevent event) {
  return call(__func__, [&] {
    return !event->stream || event->stream->finished >= event->position ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  });
}
CUresult cuEventSynchronize(CUevent event) {
  return call(__func__, [&] { event->stream->run_until(event->position); });
}

// A capture only notes allocations, discards work and watches for calls that would break it. Its stream
// stands for its graph. Timing and launching a graph need a real GPU.

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return call(__func__, [&] { stream->capturing = true; });
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph*) {
  return call(__func__, [&] {
    stream->capturing = false;
    stream->nodes.clear();
  });
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return call(__func__, [&] {
    *status = resolve(stream)->capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return std::swap(*mode, capture_mode), CUDA_SUCCESS;
}
CUresult cuEventElapsedTime(float*, CUevent, CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t*, CUgraph* graph,
                                const CUgraphNode**, const CUgraphEdgeData**, size_t*) {
  *graph = reinterpret_cast<CUgraph>(resolve(stream).get());
  return cuStreamIsCapturing(stream, status);
}
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  auto& made = reinterpret_cast<CUstream>(graph)->nodes;
  *count = made.size();
  for (std::size_t i = 0; nodes && i < made.size(); ++i) nodes[i] = reinterpret_cast<CUgraphNode>(&made[i]);
  return CUDA_SUCCESS;
}
CUresult cuGraphNodeGetType(CUgraphNode, CUgraphNodeType* type) {
  return *type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, CUDA_SUCCESS;
}
CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* made) {
  return *made = *reinterpret_cast<CUDA_MEM_ALLOC_NODE_PARAMS*>(node), CUDA_SUCCESS;
}
CUresult cuGraphInstantiate(CUgraphExec*, CUgraph, unsigned long long) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuGraphLaunch(CUgraphExec, CUstream) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuGraphExecDestroy(CUgraphExec) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuGraphDestroy(CUgraph) { return CUDA_ERROR_NOT_SUPPORTED; }
