// Borrowed memory, streams, graphs and chunked transfers on a real GPU.
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <thread>

#include "runtime/cuda/context.h"
#include "test/support/refusal.h"
#include "warpsmith/profiling.h"
#include "warpsmith/transformer.h"

#define QUOTE(symbol) #symbol
/// Calls a driver function that the library itself has no use for, as a caller's program would.
#define CALLER(function, ...)                                                                     \
  ASSERT_EQ(reinterpret_cast<decltype(&(function))>(driver_symbol(QUOTE(function)))(__VA_ARGS__), \
            CUDA_SUCCESS)

namespace warpsmith::test {
namespace {

using namespace runtime::cuda;
using Values = std::vector<double>;

void* driver_symbol(const char* name) {
  driver();
  return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

Transformer utm() { return Transformer::from_crs("EPSG:4326", "EPSG:32631"); }

/// One kernel whatever the length, so that all results can be compared bit for bit.
TransformOptions fixed(std::size_t chunk_size = 0) {
  return {.transcendentals = Transcendentals::native, .backend = Backend::cuda, .chunk_size = chunk_size};
}

Values spread(std::size_t count, double low, double high) {
  Values values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = low + (high - low) * std::fmod(i * 0.6180339887, 1.0);
  return values;
}

DeviceCoordinates halves(const DeviceView& both) {
  const std::size_t count = both.size() / 2;
  return {both.subview(0, count), both.subview(count, count)};
}

/// Points as x then y in one array, with their images by one plain launch, which is checked against the CPU.
struct Sample {
  Sample(const Transformer& transformer, std::size_t points, const Bounds& box = {0, 1, 6, 80})
      : count(points), input(spread(count, box.xmin, box.xmax)) {
    for (const double y : spread(count, box.ymax, box.ymin)) input.push_back(y);
    const DeviceBuffer buffer = DeviceBuffer::from(input);
    transformer.transform_buffers(halves(buffer.view()), halves(buffer.view()), {}, fixed());
    expected = buffer.download();

    Values on_cpu(2 * count);
    transformer.transform(split<const double>(input), split<double>(on_cpu), {.backend = Backend::cpu});
    EXPECT_TRUE(
        std::ranges::equal(expected, on_cpu, [](double a, double b) { return std::abs(a - b) < 1e-6; }));
  }

  template <class Number>
  Coordinates<Number> split(std::span<Number> both) const {
    return {both.first(count), both.last(count)};
  }

  /// Fills the caller's memory, transforms it in place, and reads it back, all on one stream.
  bool works_in(const Transformer& transformer, CUdeviceptr address, const Stream& stream) const {
    const DeviceView view(reinterpret_cast<double*>(address), 2 * count);
    Values result(2 * count);
    copy_to_device(std::as_bytes(std::span(input)), view, stream);
    transformer.transform_buffers(halves(view), halves(view), stream, fixed());
    copy_to_host(view, std::as_writable_bytes(std::span(result)), stream);
    stream.synchronize();
    return result == expected;
  }

  std::size_t count;
  Values input, expected;
};

void expect_one_kernel_node(const Transformer& transformer, const Bounds& box) {
  const Sample sample(transformer, 10'001, box);
  const DeviceBuffer input = DeviceBuffer::from(sample.input), output(input.size_bytes());
  const OwnedStream stream;
  const auto call = [&] {
    transformer.transform_buffers(halves(input.view()), halves(output.view()), stream, fixed());
  };
  EXPECT_EQ(capture_graph(stream, call, 1), GraphNodes{.kernels = 1});
  EXPECT_TRUE(output.download() == sample.expected);

  const std::size_t allocations = allocation_count();
  for (int i = 0; i < 100; ++i) call();
  stream.synchronize();
  EXPECT_EQ(allocation_count(), allocations);
}

TEST(Runtime, AProjectionIsOneKernelNodeAndAllocatesNothing) { expect_one_kernel_node(utm(), {0, 1, 6, 80}); }

TEST(Runtime, AChainAcrossDatumsIsOneKernelNodeAndAllocatesNothing) {
  expect_one_kernel_node(Transformer::from_crs("EPSG:27700", "EPSG:32630"), {3e5, 2e5, 5e5, 5e5});
}

TEST(Runtime, AFirstCallCanBeCapturedToo) {
  const Transformer transformer = Transformer::from_crs("EPSG:4326", "EPSG:27700");
  const DeviceBuffer buffer = DeviceBuffer::from(Values{-2, 53});
  const DeviceCoordinates point = halves(buffer.view());
  const OwnedStream stream;
  EXPECT_EQ(capture_graph(
                stream, [&] { transformer.transform_buffers(point, point, stream); }, 1),
            GraphNodes{.kernels = 1});
  EXPECT_NEAR(buffer.download()[0], 400'100, 50);
}

TEST(Runtime, WhatIsNotPlainDeviceMemoryIsRefused) {
  const Transformer transformer = utm();
  const DeviceBuffer good(64), other(64);
  const auto call = [&](std::uintptr_t address, std::int64_t size = 8, std::int64_t stride = 8) {
    const DeviceView view({.address = address, .shape = {&size, 1}, .byte_strides = {&stride, 1}});
    const DeviceView partner = good.view().subview(0, size);
    transformer.transform_buffers({partner, view}, {partner, view}, {});
  };
  const Values host(8);
  const PinnedBuffer pinned(64);
  EXPECT_REFUSED("input y is not device memory", call(reinterpret_cast<std::uintptr_t>(host.data())));
  EXPECT_REFUSED("pinned host memory", call(reinterpret_cast<std::uintptr_t>(pinned.bytes().data())));
  EXPECT_REFUSED("contiguous", call(other.address(), 4, 16));
  EXPECT_REFUSED("misaligned", call(other.address() + 4, 4));
  EXPECT_REFUSED("allocation ends after 56", call(other.address() + 8));
}

TEST(Runtime, ManagedMemoryServesCoordinatesButNotIntegers) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 1001);
  Context::select().run([&] {
    CUdeviceptr managed = 0;
    CALLER(cuMemAllocManaged, &managed, 16 * sample.count, CU_MEM_ATTACH_GLOBAL);
    EXPECT_TRUE(sample.works_in(transformer, managed, {}));
    EXPECT_REFUSED("allocation ends", DeviceView(reinterpret_cast<double*>(managed), 1 << 27).verify());
    EXPECT_REFUSED("managed memory", DeviceView(reinterpret_cast<int*>(managed), 8).verify());
    CALLER(cuMemFree, managed);
  });
}

TEST(Runtime, MemoryThatAGraphAllocatesWorks) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 1001);
  const DeviceBuffer input = DeviceBuffer::from(sample.input), output(input.size_bytes());
  const OwnedStream stream;
  const auto enqueue = [&] {
    CUdeviceptr address = 0;
    CALLER(cuMemAllocAsync, &address, input.size_bytes(), native(stream));
    const DeviceView view(reinterpret_cast<double*>(address), 2 * sample.count);
    transformer.transform_buffers(halves(input.view()), halves(view), stream, fixed());
    copy_on_device(view, output.view(), stream);
    const DeviceView host(sample.input.data(), 2 * sample.count);
    EXPECT_REFUSED("not device memory", transformer.transform_buffers(halves(host), halves(view), stream));
    CALLER(cuMemFreeAsync, address, native(stream));
  };
  EXPECT_EQ(capture_graph(stream, enqueue, 2).kernels, 1);
  EXPECT_TRUE(output.download() == sample.expected);
}

Transformer with_a_grid() { return Transformer::from_pipeline("+proj=hgridshift +grids=BETA2007.gsb"); }
constexpr Bounds germany = {8, 49, 12, 52};

TEST(Runtime, AGreenContextAndItsStreamsWork) {
  const Sample sample(with_a_grid(), 1001, germany);
  const Transformer transformer = with_a_grid();
  const DeviceBuffer buffer(16 * sample.count);
  CUdevResource all{}, share{};
  CUdevResourceDesc described = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  unsigned groups = 1;
  CALLER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  CALLER(cuDevSmResourceSplitByCount, &share, &groups, &all, nullptr, 0, 8);
  CALLER(cuDevResourceGenerateDesc, &described, &share, 1);
  CALLER(cuGreenCtxCreate, &green, described, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CALLER(cuCtxFromGreenCtx, &context, green);
  CALLER(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);

  CALLER(cuCtxPushCurrent, context);
  CUdeviceptr of_green = 0;
  CALLER(cuMemAlloc, &of_green, 16 * sample.count);
  for (const CUdeviceptr address : {of_green, CUdeviceptr{buffer.address()}}) {
    EXPECT_TRUE(sample.works_in(transformer, address, {}));
    EXPECT_TRUE(sample.works_in(transformer, address, Stream(stream)));
  }
  Values both = sample.input;
  transformer.transform_chunked(sample.split<const double>(both), sample.split<double>(both), fixed());
  EXPECT_TRUE(both == sample.expected);
  CALLER(cuCtxPopCurrent, &context);
  EXPECT_TRUE(sample.works_in(transformer, of_green, Stream(stream)));

  CALLER(cuStreamDestroy, stream);
  Context::select().run([&] { CALLER(cuMemFree, of_green); });
  CALLER(cuGreenCtxDestroy, green);
  EXPECT_TRUE(sample.works_in(transformer, buffer.address(), {}));
}

/// The bytes that are in use in the pool from which tables come.
std::uint64_t pooled_bytes() {
  std::uint64_t bytes = 0;
  Context::select().run([&] {
    CUmemoryPool pool = nullptr;
    CALLER(cuCtxSynchronize);
    CALLER(cuDeviceGetMemPool, &pool, 0);
    CALLER(cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &bytes);
  });
  return bytes;
}

TEST(Runtime, DroppingATransformerWaitsForNoKernel) {
  const std::uint64_t before = pooled_bytes();
  std::optional transformer = with_a_grid();
  const Sample sample(*transformer, 1001, germany);
  Values both = sample.input;
  transformer->transform_chunked(sample.split<const double>(both), sample.split<double>(both), fixed());
  const DeviceBuffer buffer = DeviceBuffer::from(sample.input);
  const OwnedStream stream;

  // The stream stands still until the transformer has gone, or else for so long that the test fails.
  std::promise<void> dropped;
  std::future<void> gate = dropped.get_future();
  const auto wait = [](void* on) { static_cast<std::future<void>*>(on)->wait_for(std::chrono::seconds(20)); };
  Context::select().run([&] { CALLER(cuLaunchHostFunc, native(stream), wait, &gate); });
  transformer->transform_buffers(halves(buffer.view()), halves(buffer.view()), stream, fixed());
  transformer.reset();
  EXPECT_EQ(reinterpret_cast<decltype(&cuStreamQuery)>(driver_symbol("cuStreamQuery"))(native(stream)),
            CUDA_ERROR_NOT_READY);
  dropped.set_value();
  EXPECT_TRUE(buffer.download(stream) == sample.expected);
  EXPECT_EQ(pooled_bytes(), before);
}

TEST(Runtime, AGraphOutlivesItsTransformer) {
  const Sample sample(with_a_grid(), 1001, germany);
  const DeviceBuffer input = DeviceBuffer::from(sample.input), output(input.size_bytes());
  const OwnedStream stream;
  const auto call = [&] {
    with_a_grid().transform_buffers(halves(input.view()), halves(output.view()), stream, fixed());
  };
  EXPECT_EQ(capture_graph(stream, call, 2), GraphNodes{.kernels = 1});
  EXPECT_TRUE(output.download() == sample.expected);
  EXPECT_GT(pooled_bytes(), 0);
}

TEST(Runtime, MemoryFromAStreamOrderedPoolWorks) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 1001);
  const OwnedStream stream;
  Context::select().run([&] {
    CUdeviceptr address = 0;
    CALLER(cuMemAllocAsync, &address, 16 * sample.count, native(stream));
    EXPECT_TRUE(sample.works_in(transformer, address, stream));
    EXPECT_REFUSED("allocation ends", DeviceView(reinterpret_cast<double*>(address), 1 << 27).verify());
    CALLER(cuMemFreeAsync, address, native(stream));
  });
}

// As PyTorch's expandable segments are made.
TEST(Runtime, AViewMaySpanTheMappingsOfAReservedRange) {
  constexpr std::size_t page = 2 << 20;
  const Transformer transformer = utm();
  const Sample sample(transformer, page / 8);
  Context::select().run([&] {
    const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
    const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device};
    const CUmemAccessDesc access{device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range = 0;
    CALLER(cuMemAddressReserve, &range, 4 * page, 0, 0, 0);
    for (const CUdeviceptr address : {range, range + page}) {
      CUmemGenericAllocationHandle memory = 0;
      CALLER(cuMemCreate, &memory, page, &properties, 0);
      CALLER(cuMemMap, address, page, 0, memory, 0);
      CALLER(cuMemSetAccess, address, page, &access, 1);
      CALLER(cuMemRelease, memory);
    }
    EXPECT_TRUE(sample.works_in(transformer, range, {}));
    EXPECT_EQ(DeviceView(reinterpret_cast<double*>(range), page / 4).verify(), 0);
    EXPECT_REFUSED("allocation ends", DeviceView(reinterpret_cast<double*>(range), page / 4 + 1).verify());
    for (const CUdeviceptr address : {range, range + page}) CALLER(cuMemUnmap, address, page);
    CALLER(cuMemAddressFree, range, 4 * page);
  });
}

TEST(Runtime, TheCallersContextIsUsedAndMayBeDestroyed) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 1001);
  const DeviceBuffer of_primary(8);
  for (int round = 0; round < 2; ++round) {
    CUcontext own = nullptr, current = nullptr;
    CUctxCreateParams parameters{};
    CALLER(cuCtxCreate, &own, &parameters, 0, 0);
    const DeviceBuffer outliving(16 * sample.count);
    EXPECT_TRUE(sample.works_in(transformer, outliving.address(), {}));
    Values both = sample.input;
    transformer.transform_chunked(sample.split<const double>(both), sample.split<double>(both), fixed());
    EXPECT_TRUE(both == sample.expected);
    EXPECT_REFUSED("another CUDA context", of_primary.view().verify());
    CALLER(cuCtxGetCurrent, &current);
    EXPECT_EQ(current, own);
    CALLER(cuCtxDestroy, own);
    EXPECT_REFUSED("has been destroyed", outliving.download());
  }
}

TEST(Runtime, TheProducersStreamIsHonoured) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 1 << 20);
  const PinnedBuffer source(16 * sample.count), zeros(16 * sample.count);
  std::ranges::copy(sample.input, source.span().begin());
  std::ranges::fill(zeros.span(), 0);
  const DeviceBuffer buffer(16 * sample.count);
  const OwnedStream producer, consumer;
  const std::array<std::int64_t, 1> shape{2 << 20};
  const DeviceView view({.address = buffer.address(), .shape = shape, .stream = producer.get().handle()});

  // Milliseconds of work, which a kernel that did not wait would overtake.
  for (int i = 0; i < 20; ++i) copy_to_device(zeros.bytes(), view, producer);
  copy_to_device(source.bytes(), view, producer);
  transformer.transform_buffers(halves(view), halves(view), consumer, fixed());
  EXPECT_TRUE(buffer.download(producer) == sample.expected);
}

TEST(Runtime, EightThreadsOnEightStreams) {
  const Sample sample(utm(), 100'001);
  const Transformer shared = utm();
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const OwnedStream stream;
      const DeviceBuffer buffer(16 * sample.count);
      for (int i = 0; i < 10; ++i) EXPECT_TRUE(sample.works_in(shared, buffer.address(), stream));
      Values both = sample.input;
      shared.transform_chunked(sample.split<const double>(both), sample.split<double>(both), fixed(7001));
      EXPECT_TRUE(both == sample.expected);
    });
  }
}

TEST(Runtime, ChunkingAndPinningChangeNoBit) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 1'000'003);
  const PinnedBuffer pinned(16 * sample.count);
  Values ordinary(2 * sample.count);
  for (const std::span<double> both : {pinned.span(), std::span(ordinary)}) {
    for (const std::size_t chunk_size : {0, 33'333, 2'000'000}) {
      const auto call = [&] {
        std::ranges::copy(sample.input, both.begin());
        transformer.transform_chunked(sample.split<const double>(both), sample.split(both),
                                      fixed(chunk_size));
        EXPECT_TRUE(std::ranges::equal(both, sample.expected)) << chunk_size;
      };
      call();
      const std::size_t allocations = allocation_count();
      call();
      EXPECT_EQ(allocation_count(), allocations);
    }
  }
}

TEST(Runtime, ACancelledCallAndAFailedAllocationLeaveItUsable) {
  const Transformer transformer = utm();
  const Sample sample(transformer, 100'000);
  Values output(2 * sample.count);
  TransformOptions options = fixed(1000);
  const auto call = [&] {
    transformer.transform_chunked(sample.split<const double>(sample.input), sample.split<double>(output),
                                  options);
  };
  options.progress = [](std::size_t done, std::size_t) { return done < 5000; };
  EXPECT_THROW(call(), Cancelled);
  EXPECT_TRUE(throws_with<DeviceError>([] { DeviceBuffer(std::size_t{1} << 42); }, "OUT_OF_MEMORY"));
  options.progress = {};
  call();
  EXPECT_TRUE(output == sample.expected);
}

// Takes 35 GB of device memory.
TEST(LargeRuntime, MoreThanTwoToThe31Points) {
  constexpr std::size_t period = 1'000'003, periods = 2149, count = period * periods;
  static_assert(count > (std::size_t{1} << 31) + period);
  const Transformer transformer = utm();
  const Sample sample(transformer, period);
  const DeviceCoordinates pattern = halves(DeviceBuffer::from(sample.input).view());
  const DeviceBuffer x(8 * count), y(8 * count);
  for (std::size_t i = 0; i < periods; ++i) {
    copy_on_device(pattern.x, x.view().subview(i * period, period), {});
    copy_on_device(pattern.y, y.view().subview(i * period, period), {});
  }
  transformer.transform_buffers({x.view(), y.view()}, {x.view(), y.view()}, {}, fixed());

  // The first, those around byte 2^32 and point 2^31, and the last.
  for (const std::size_t i : {std::size_t{0}, (1 << 29) / period, periods - 2, periods - 1}) {
    Values both(2 * period);
    x.read(std::as_writable_bytes(std::span(both).first(period)), 8 * i * period);
    y.read(std::as_writable_bytes(std::span(both).last(period)), 8 * i * period);
    EXPECT_TRUE(both == sample.expected) << "period " << i;
  }
}

}  // namespace
}  // namespace warpsmith::test
