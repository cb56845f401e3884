// Views, contexts, streams and launches, against the fake driver.
#include <thread>

#include "runtime/cuda/borrow.h"
#include "runtime/cuda/loaded_program.h"
#include "test/driver/fixture.h"

namespace warpsmith::test {
namespace {

using Views = FakeDriver;
using Buffers = FakeDriver;
using Contexts = FakeDriver;
using Modules = FakeDriver;

DeviceView described(std::uintptr_t address, std::vector<std::int64_t> shape,
                     std::vector<std::int64_t> strides = {}, std::optional<std::uintptr_t> stream = {},
                     ElementType type = ElementType::f64) {
  return DeviceView({address, type, shape, strides, false, stream});
}

DeviceView produced_on(const Stream& stream, const DeviceBuffer& buffer) {
  return described(buffer.address(), {std::int64_t(buffer.size_bytes() / 8)}, {}, stream.handle());
}

struct Points {
  explicit Points(std::optional<int> device = {})
      : x(DeviceBuffer::from(counting(5, 0), device)), y(DeviceBuffer::from(counting(5, 100), device)) {}
  DeviceCoordinates views() const { return {x.view(), y.view()}; }
  void swap(const Transformer& transformer, const Stream& stream = {}) const {
    transformer.transform_buffers(views(), views(), stream);
  }
  bool swapped(const Stream& stream = {}) const { return x.download(stream) == counting(5, 100); }

  DeviceBuffer x, y;
};

TEST_F(Views, ABadDescriptionIsRefusedWithoutTheDriver) {
  EXPECT_REFUSED("one dimension, not 2", described(64, {2, 2}));
  EXPECT_REFUSED("one dimension, not 0", described(64, {}));
  EXPECT_REFUSED("negative length", described(64, {-1}));
  EXPECT_REFUSED("stride is 16 bytes", described(64, {2}, {16}));
  EXPECT_REFUSED("stride is -8 bytes", described(64, {2}, {-8}));
  EXPECT_REFUSED("2 strides", described(64, {2}, {8, 8}));
  EXPECT_REFUSED("misaligned", described(68, {2}));
  EXPECT_REFUSED("null address", described(0, {2}));
  EXPECT_REFUSED("address space", described(64, {std::int64_t{1} << 61}));
  EXPECT_REFUSED("address space", described(~std::uintptr_t{7}, {2}));
  EXPECT_REFUSED("ambiguous", described(64, {2}, {}, 0));
  EXPECT_REFUSED("negative", described(64, {2}, {}, -1));
  EXPECT_REFUSED("do not fit", described(64, {4}).subview(3, 2));
  EXPECT_EQ(described(64, {1}, {24}).size(), 1);
  EXPECT_EQ(described(3, {0}).address(), 0);
  EXPECT_TRUE(fake::take_calls().empty());
}

TEST_F(Views, BadColumnsAreRefusedWithoutTheDriver) {
  const Transformer transformer = swapper();
  const DeviceView a = described(64, {4}), b = described(96, {4}), c = described(128, {4});
  const DeviceView read_only(reinterpret_cast<const double*>(256), 4);
  const auto call = [&](const DeviceCoordinates& output) {
    transformer.transform_buffers({a, b}, output, {});
  };
  EXPECT_REFUSED("output y has length 3", call({a, b.subview(0, 3)}));
  EXPECT_REFUSED("output z has length 0", call({a, b, DeviceView()}));
  EXPECT_REFUSED("must be float64, not int64", call({a, described(96, {4}, {}, {}, ElementType::i64)}));
  EXPECT_REFUSED("output x is read-only", call({read_only, b}));
  EXPECT_REFUSED("output y overlaps output x", call({c, c}));
  EXPECT_REFUSED("output x partly overlaps input y", call({described(120, {4}), a}));
  EXPECT_TRUE(fake::take_calls().empty());
}

TEST_F(Views, EveryIntegerTypeHasItsNameAndSize) {
  const DeviceBuffer buffer(16);
  const auto check = [&]<class Number>(Number, const char* name) {
    const DeviceView view = buffer.view<Number>();
    EXPECT_STREQ(to_string(view.type()), name);
    EXPECT_EQ(view.size_bytes(), 16);
    EXPECT_EQ(view.subview(1, 1).address(), buffer.address() + sizeof(Number));
    EXPECT_EQ(view.verify(), 0);
  };
  check(std::int8_t{}, "int8");
  check(std::int16_t{}, "int16");
  check(std::int32_t{}, "int32");
  check(std::int64_t{}, "int64");
  check(std::uint8_t{}, "uint8");
  check(std::uint16_t{}, "uint16");
  check(std::uint32_t{}, "uint32");
  check(std::uint64_t{}, "uint64");
}

TEST_F(Views, TheDriverDecidesWhatIsDeviceMemory) {
  const CallerContext caller;
  const auto verify = [](fake::Memory kind, std::size_t size) {
    return DeviceView(static_cast<double*>(fake::allocate(kind, 64)), size).verify();
  };
  Values host(8);
  EXPECT_REFUSED("not device memory", DeviceView(host.data(), 8).verify());
  EXPECT_REFUSED("pinned host memory", verify(fake::Memory::pinned, 8));
  EXPECT_EQ(verify(fake::Memory::managed, 8), 0);
  EXPECT_REFUSED("managed memory",
                 DeviceView(static_cast<int*>(fake::allocate(fake::Memory::managed, 64)), 8).verify());
  EXPECT_REFUSED("needs 72 bytes, but its allocation ends after 64", verify(fake::Memory::device, 9));
  EXPECT_REFUSED("allocation ends", verify(fake::Memory::half_mapped, 5));
  EXPECT_EQ(verify(fake::Memory::half_mapped, 4), 0);
  EXPECT_EQ(verify(fake::Memory::pool, 8), 0);
}

TEST_F(Views, AnIdStaysWithTheView) {
  const std::int64_t size = 4;
  EXPECT_EQ(DeviceView({.address = 64, .shape = {&size, 1}, .id = 7}).subview(1, 2).id(), 7);
  EXPECT_EQ(described(64, {4}).id(), std::nullopt);
  EXPECT_REFUSED("reserved", DeviceView({.address = 64, .shape = {&size, 1}, .id = ~std::uint64_t{0}}));
}

TEST_F(Views, AViewKeepsItsOwnerAlive) {
  DeviceView view = DeviceBuffer(64).view().subview(2, 3);
  EXPECT_EQ(view.verify(), 0);
  const std::uintptr_t address = view.address();
  view = {};
  EXPECT_REFUSED("was freed", described(address, {3}).verify());
}

TEST_F(Buffers, AWarmCallOnlyChecksAndLaunches) {
  const CallerContext caller;
  const Transformer transformer = swapper();
  const Points points;
  const OwnedStream stream;
  points.swap(transformer, stream);
  EXPECT_TRUE(points.swapped(stream));

  fake::take_calls();
  points.swap(transformer, stream);
  std::vector<std::string> calls = fake::take_calls();
  std::erase_if(calls, [](const std::string& name) { return name.find("Get") != std::string::npos; });
  EXPECT_EQ(calls, std::vector<std::string>{"cuLaunchKernel"});
  EXPECT_FALSE(points.swapped(stream));
}

TEST_F(Buffers, EmptyColumnsLaunchNothing) {
  swapper().transform_buffers({}, {}, {});
  EXPECT_EQ(count_of(fake::take_calls(), "cuLaunchKernel"), 0);
}

TEST_F(Buffers, WorkIsOrderedWithTheProducerBothWays) {
  const Points points;
  const DeviceBuffer later = DeviceBuffer::from(counting(5, 7));
  const OwnedStream producer, consumer;
  copy_on_device(later.view(), points.y.view(), producer);
  const DeviceCoordinates views{produced_on(producer, points.x), produced_on(producer, points.y)};
  fake::take_calls();
  swapper().transform_buffers(views, views, consumer);
  const auto calls = fake::take_calls();
  EXPECT_EQ(count_of(calls, "cuStreamSynchronize"), 0);
  EXPECT_EQ(count_of(calls, "cuStreamWaitEvent"), 2);
  EXPECT_EQ(points.x.download(producer), counting(5, 7));
}

TEST_F(Buffers, EvenAFirstCallLeavesACaptureIntact) {
  const CallerContext caller;
  const Points points;
  const OwnedStream producer, stream;
  const DeviceCoordinates views{produced_on(producer, points.x), points.y.view()};
  cuStreamBeginCapture(runtime::cuda::native(stream), CU_STREAM_CAPTURE_MODE_GLOBAL);
  swapper().transform_buffers(views, views, stream);
  cuStreamEndCapture(runtime::cuda::native(stream), nullptr);
  EXPECT_EQ(count_of(fake::take_calls(), "cuLaunchKernel"), 1);
}

TEST_F(Buffers, EightThreadsShareATransformer) {
  const Transformer transformer = swapper();
  std::vector<std::jthread> threads(8);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, device = static_cast<int>(i % 2)] {
      const Points points(device);
      const OwnedStream stream(device);
      for (int call = 0; call < 21; ++call) points.swap(transformer, stream);
      EXPECT_TRUE(points.swapped(stream));

      Values x = counting(100, device), y = counting(100, 500);
      transformer.transform_chunked(
          {x, y}, {x, y}, {.backend = Backend::cuda, .device = device, .threads = 1, .chunk_size = 9});
      EXPECT_EQ(y, counting(100, device));
    });
  }
}

TEST_F(Buffers, ManagedMemoryGoesWithAnyDevice) {
  const CallerContext caller(0);
  const Points points(1);
  auto* const managed = static_cast<double*>(fake::allocate(fake::Memory::managed, 40));
  swapper().transform_buffers(points.views(), {{managed, 5}, points.y.view()}, {});
  EXPECT_EQ(points.y.download(), counting(5, 0));
  EXPECT_EQ(managed[4], 104);
}

TEST_F(Buffers, MemoryOfTheGraphBeingCapturedIsAccepted) {
  const CallerContext caller;
  const OwnedStream stream;
  const auto call = [&](CUdeviceptr address, std::int64_t count) {
    const DeviceCoordinates views{described(address, {count}), described(address + 8 * count, {count})};
    swapper().transform_buffers(views, views, stream);
  };
  CUdeviceptr address = 0;
  const Values host(10);
  cuStreamBeginCapture(runtime::cuda::native(stream), CU_STREAM_CAPTURE_MODE_GLOBAL);
  cuMemAllocAsync(&address, 80, runtime::cuda::native(stream));
  call(address, 5);
  EXPECT_REFUSED("input y needs 48 bytes, but its allocation ends after 32", call(address, 6));
  EXPECT_REFUSED("not device memory", call(reinterpret_cast<CUdeviceptr>(host.data()), 5));
  cuStreamEndCapture(runtime::cuda::native(stream), nullptr);
  EXPECT_EQ(count_of(fake::take_calls(), "cuLaunchKernel"), 1);
}

TEST_F(Contexts, AGreenContextIsItsPrimaryOneWithADefaultStreamOfItsOwn) {
  const Transformer transformer = swapper();
  const Points points;
  CUcontext green = fake::create_green_context(0);
  CUstream stream = nullptr;
  cuCtxPushCurrent(green);
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  points.swap(transformer);
  cuStreamSynchronize(nullptr);
  EXPECT_EQ(fake::usage().queued, 0);
  EXPECT_TRUE(points.swapped());
  cuCtxPopCurrent(&green);

  points.swap(transformer, Stream(stream));
  EXPECT_FALSE(points.swapped(Stream(stream)));
  fake::destroy_context(green);
  points.swap(transformer);
  EXPECT_TRUE(points.swapped());
}

TEST_F(Contexts, ArraysOnAnotherDeviceUseItsPrimaryContext) {
  const CallerContext caller(0);
  const Points points(1);
  points.swap(swapper());
  EXPECT_TRUE(points.swapped());
  EXPECT_EQ(points.x.view().verify(), 1);
  EXPECT_EQ(fake::context_stack_depth(), 1);
}

TEST_F(Contexts, ForeignArraysAndStreamsAreRefused) {
  const Transformer transformer = swapper();
  const Points first(0), second(1);
  const OwnedStream on_first(0), on_second(1);
  EXPECT_REFUSED("output x is on CUDA device 1",
                 transformer.transform_buffers(first.views(), second.views(), {}));
  EXPECT_REFUSED("stream belongs to CUDA device 1", first.swap(transformer, on_second));
  EXPECT_REFUSED(
      "an array's stream belongs to CUDA device 1",
      transformer.transform_buffers({produced_on(on_second, first.x), first.y.view()}, first.views(), {}));
  EXPECT_REFUSED("no CUDA device 2", DeviceBuffer(8, 2));

  const CallerContext caller(0);
  EXPECT_REFUSED("allocated in another CUDA context", first.swap(transformer));
  EXPECT_REFUSED("stream belongs to another CUDA context", Points().swap(transformer, on_first));
}

TEST_F(Contexts, ANewContextAtAnOldAddressInheritsNothing) {
  const Transformer transformer = swapper();
  DeviceBuffer orphan;
  for (int round = 0; round < 2; ++round) {
    const CallerContext caller;
    const Points points;
    points.swap(transformer);
    EXPECT_TRUE(points.swapped());
    EXPECT_EQ(count_of(fake::take_calls(), "cuModuleLoadDataEx"), 1);
    orphan = points.x;
  }
  EXPECT_REFUSED("has been destroyed", orphan.download());
}

TEST_F(Contexts, AResetPrimaryContextIsRetainedAgain) {
  const Transformer transformer = swapper();
  for (int round = 0; round < 2; ++round) {
    const Points points;
    points.swap(transformer);
    EXPECT_TRUE(points.swapped());
    fake::destroy_context(runtime::cuda::Context::select().handle());
  }
}

TEST_F(Modules, TransformersOfOneStructureShareAModule) {
  const CallerContext caller;
  for (const char* zone : {"31", "32"}) {
    Transformer::from_pipeline(std::string("+proj=utm +ellps=GRS80 +zone=") + zone)
        .compile({.transcendentals = Transcendentals::native}, {.device = "cuda"});
  }
  EXPECT_EQ(count_of(fake::take_calls(), "cuModuleLoadDataEx"), 2) << "one for each direction";
}

TEST_F(Modules, ATableIsUploadedOnceAndItsSlotPointsAtTheDevice) {
  const CallerContext caller;
  const emit::Table table(counting(3, 40));
  const runtime::Program program(
      emit::trace(1, [&](std::span<const emit::Real> x) { return std::vector{table.real(to_word(x[0]))}; }));
  auto& context = runtime::cuda::Context::select();
  const runtime::cuda::LoadedProgram first(context, program, {}), second(context, program, {});
  EXPECT_EQ(count_of(fake::take_calls(), "cuMemcpyHtoDAsync"), 1);

  std::uintptr_t address = 0;
  fake::set_kernel([&](const fake::Launch& launch) {
    address = launch.arguments.back().at(program.body().parameters.tables.at(0).slot);
  });
  second.launch(std::array<Column, 2>{}, 1, nullptr);
  Stream().synchronize();
  EXPECT_EQ(described(address, {3}).verify(), 0);
  EXPECT_EQ(reinterpret_cast<const double*>(address)[2], 42);
}

Transformer with_a_grid() { return Transformer::from_pipeline("+proj=hgridshift +grids=BETA2007.gsb"); }

TEST_F(Modules, TablesAreFreedBehindTheirKernelsWithoutWaiting) {
  const CallerContext caller;
  const Points points;
  const OwnedStream first, second;
  std::optional transformer = with_a_grid();
  const std::size_t without_tables = fake::usage().bytes;
  points.swap(*transformer, first);
  points.swap(*transformer, second);
  Values x(3), y(3);
  const std::size_t tables = fake::usage().bytes - without_tables;
  transformer->transform({x, y}, {x, y}, {.backend = Backend::cuda});
  const std::size_t held = fake::usage().bytes;
  fake::take_calls();
  transformer.reset();
  for (const std::string& name : fake::take_calls()) {
    EXPECT_FALSE(name.ends_with("Synchronize") || name == "cuMemFree" || name == "cuMemFreeHost") << name;
  }
  EXPECT_EQ(fake::usage().bytes, held);
  Stream(runtime::cuda::Context::select().retire_stream()).synchronize();
  EXPECT_GT(tables, 0);
  EXPECT_EQ(fake::usage().bytes, held - tables);
}

TEST_F(Modules, TablesStayForAGraphThatCapturedThem) {
  const CallerContext caller;
  const Points points;
  const OwnedStream stream;
  const std::size_t without_tables = fake::usage().bytes;
  cuStreamBeginCapture(runtime::cuda::native(stream), CU_STREAM_CAPTURE_MODE_GLOBAL);
  points.swap(with_a_grid(), stream);
  cuStreamEndCapture(runtime::cuda::native(stream), nullptr);
  cuCtxSynchronize();
  EXPECT_GT(fake::usage().bytes, without_tables);
}

TEST_F(Modules, ADeviceWithoutPoolsStillGetsItsTables) {
  const CallerContext caller;
  const Points points;
  const Transformer transformer = with_a_grid();
  fake::fail_function("cuMemAllocAsync", CUDA_ERROR_NOT_SUPPORTED, 99);
  points.swap(transformer);
  EXPECT_TRUE(points.swapped());
}

TEST_F(Modules, ArgumentsMustMatchTheEntry) {
  const DeviceModule module(R"(.version 7.0
    .target sm_75
    // .entry decoy(.param .u32 n)
    .visible .entry fill(.param .u64 .ptr .global .align 8 out, .param .u32 n, .param .align 8 .b8 pair[16]) { ret; })");
  const DeviceBuffer buffer(8);
  const std::array<std::uint64_t, 2> pair{3, 4};
  EXPECT_REFUSED("no entry 'decoy'; it has: fill", module.launch("decoy", {}, 1));
  EXPECT_REFUSED("takes 3 arguments, not 2", module.launch("fill", {}, buffer, 1));
  EXPECT_REFUSED("argument 2 of 'fill' has 8 bytes", module.launch("fill", {}, buffer, 1.0, pair));

  fake::Launch seen;
  fake::set_kernel([&](const fake::Launch& launch) { seen = launch; });
  module.launch("fill", {{3}, {32}}, buffer, 9, pair);
  Stream().synchronize();
  EXPECT_EQ(seen.threads, 96);
  EXPECT_EQ(seen.arguments, (decltype(seen.arguments){{buffer.address()}, {9}, {3, 4}}));
  EXPECT_REFUSED("do not fit", DeviceBuffer(8).upload(pair));
}

}  // namespace
}  // namespace warpsmith::test
