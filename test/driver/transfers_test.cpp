// Host data on its way through the fake driver, and what happens when any call fails.
#include <set>

#include "runtime/cuda/context.h"
#include "test/driver/fixture.h"
#include "warpsmith/fingerprint.h"

namespace warpsmith::test {
namespace {

using Chunked = FakeDriver;
using Failure = FakeDriver;
using Counts = FakeDriver;

TransformOptions in_chunks_of(std::size_t size) { return {.backend = Backend::cuda, .chunk_size = size}; }

void swap_on_host(const Transformer& transformer, std::size_t count, const TransformOptions& options) {
  Values x = counting(count, 0), y = counting(count, 1e9);
  EXPECT_EQ(transformer.transform_chunked({x, y}, {x, y}, options), Backend::cuda);
  EXPECT_TRUE(x == counting(count, 1e9) && y == counting(count, 0)) << count << " by " << options.chunk_size;
}

/// In place of the fingerprint kernels: each item contributes 1, so the digest is the count.
void fake_count(const fake::Launch& launch) {
  if (launch.entry != "fingerprint") return fake_swap(launch);
  const std::size_t count = launch.number(0);
  if (auto* each = launch.array<Digest>(2)) std::fill_n(each, count, Digest{1});
  const bool second_pass = launch.number(4) == launch.number(3) + sizeof(Digest);
  *launch.array<Digest>(3) = second_pass ? *launch.array<Digest>(4) : Digest{count};
}

const std::vector<std::uint64_t> words{1, 2, 3, 4, 5}, offsets{0, 2, 5}, lengths{2, 3, 0};
const RecordBatch batch{words, offsets, lengths};

TEST_F(Chunked, AnyLengthInAnyChunks) {
  const Transformer transformer = swapper();
  for (const std::size_t count : {0, 1, 7, 8, 9, 32, 33, 100}) {
    for (const std::size_t chunk : {0, 1, 8, 1000}) swap_on_host(transformer, count, in_chunks_of(chunk));
  }
}

TEST_F(Chunked, SeveralThreadsStageLongChunks) {
  for (const int threads : {0, 2})
    swap_on_host(swapper(), 330'001, {.backend = Backend::cuda, .threads = threads});
}

TEST_F(Chunked, OnlyOrdinaryColumnsAreStaged) {
  const PinnedBuffer pinned(4 * 50 * sizeof(double));
  const auto column = [&](int i) { return pinned.span().subspan(50 * i, 50); };
  std::ranges::copy(counting(100, 0), pinned.span().begin());
  const Transformer transformer = swapper();
  fake::take_calls();
  transformer.transform_chunked({column(0), column(1)}, {column(2), column(3)}, in_chunks_of(7));
  EXPECT_EQ(count_of(fake::take_calls(), "cuMemHostAlloc"), 0);
  EXPECT_TRUE(std::ranges::equal(column(2), counting(50, 50)));

  Values z = counting(50, 900), y_out(50);
  transformer.transform_chunked({column(0), column(1), z}, {column(2), y_out, column(3)}, in_chunks_of(7));
  EXPECT_EQ(y_out, counting(50, 0));
  EXPECT_TRUE(std::ranges::equal(column(3), z));
}

TEST_F(Chunked, DeviceMemoryIsNoHostArray) {
  const DeviceBuffer buffer(16);
  const std::span<double> x(reinterpret_cast<double*>(buffer.address()), 2);
  Values y(2);
  EXPECT_REFUSED("really device memory", swapper().transform_chunked({x, y}, {x, y}, in_chunks_of(0)));
}

TEST_F(Chunked, TheWorkspaceIsBoundedAndReused) {
  const Transformer transformer = swapper();
  swap_on_host(transformer, 1000, in_chunks_of(64));
  const fake::Usage before = fake::usage();
  const std::size_t allocations = allocation_count();
  swap_on_host(transformer, 20'000, in_chunks_of(64));
  swap_on_host(transformer, 10, in_chunks_of(0));
  EXPECT_EQ(allocation_count(), allocations);
  EXPECT_EQ(fake::usage().bytes, before.bytes);
}

TEST_F(Chunked, ProgressCountsFinishedPointsAndMayCancel) {
  const Transformer transformer = swapper();
  const Values x = counting(100, 1), y = counting(100, 1001);
  Values x_out(100), y_out(100);
  std::vector<std::size_t> seen;
  TransformOptions options = in_chunks_of(10);
  options.progress = [&](std::size_t done, std::size_t total) {
    EXPECT_EQ(total, 100);
    EXPECT_EQ(x_out[done - 1], y[done - 1]);
    EXPECT_EQ(fake::context_stack_depth(), 0);
    EXPECT_GT(fake::usage().queued, 0) << "later chunks are in flight";
    seen.push_back(done);
    return done < 30;
  };
  EXPECT_THROW(transformer.transform_chunked({x, y}, {x_out, y_out}, options), Cancelled);
  EXPECT_EQ(seen, (std::vector<std::size_t>{10, 20, 30}));
  EXPECT_EQ(fake::usage().queued, 0);

  options.progress = [](std::size_t, std::size_t) -> bool { throw std::out_of_range("the caller's own"); };
  EXPECT_THROW(swap_on_host(transformer, 100, options), std::out_of_range);
  EXPECT_EQ(fake::usage().queued, 0);

  options.progress = [&](std::size_t, std::size_t) {
    return swap_on_host(transformer, 25, in_chunks_of(4)), true;
  };
  swap_on_host(transformer, 100, options);
}

TEST_F(Chunked, ASmallAutomaticCallNeverAsksTheDriver) {
  Values x = counting(1000, 0), y = counting(1000, 5);
  EXPECT_EQ(swapper().transform_chunked({x, y}, {x, y}), Backend::cpu);
  EXPECT_TRUE(fake::take_calls().empty());
}

TEST_F(Chunked, AnAutomaticCallSurvivesAnUnusableDriverAndAnExplicitOneDoesNot) {
  const Transformer transformer = swapper();
  Values x = counting(1 << 17, 0), y = counting(1 << 17, 5);
  fake::fail_calls(0, 1000);
  EXPECT_EQ(transformer.transform_chunked({x, y}, {x, y}), Backend::cpu);
  EXPECT_THROW(transformer.transform_chunked({x, y}, {x, y}, {.backend = Backend::cuda}), DeviceError);
  EXPECT_TRUE(x == counting(1 << 17, 5));
}

TEST_F(Counts, ABatchUploadsItsArraysAndDownloads32Bytes) {
  fake::set_kernel(fake_count);
  const FingerprintOptions on_cuda{.backend = Backend::cuda};
  const auto one = fingerprint(batch, on_cuda);
  EXPECT_EQ(one.backend, Backend::cuda);
  EXPECT_EQ(one.transfers, (TransferCounts{88, 32, 88 + 32 + 32}));
  EXPECT_EQ(record_contributions(batch, on_cuda).transfers.device_to_host_bytes, 96);
  EXPECT_EQ(fingerprint(RecordBatch{}, on_cuda).transfers, TransferCounts{});

  std::vector<RecordBatch> batches{batch, {}, batch};
  const auto all = fingerprint_batches(
      [&]() -> std::optional<RecordBatch> {
        EXPECT_EQ(fake::usage().queued, 0);
        if (batches.empty()) return {};
        const RecordBatch last = batches.back();
        batches.pop_back();
        return last;
      },
      on_cuda);
  EXPECT_EQ(all.value.digest, Digest{6});
  EXPECT_EQ(all.transfers, (TransferCounts{176, 64, 304}));

  const std::array columns{DeviceBuffer(80).view()};
  EXPECT_EQ(fingerprint(columns, Stream()).transfers, (TransferCounts{0, 32, 64}));
}

/// Fails each driver call of a scenario in turn, in a new context each time so that loading is covered too.
/// The scenario checks its own results. Returns the functions that were failed.
std::set<std::string> fail_each_call(const std::function<void(const Transformer&)>& scenario) {
  fake::set_kernel(fake_count);
  std::set<std::string> functions;
  std::size_t lasting_objects = 0;
  for (int position = -1;; ++position) {
    SCOPED_TRACE(testing::Message() << "call " << position);
    // On the other device, so that the library has to push and pop a context of its own.
    const CallerContext caller(1);
    fake::destroy_context(runtime::cuda::Context::select(0).handle());
    {
      const Transformer transformer = swapper();
      std::optional<DeviceError> thrown;
      if (position >= 0) fake::fail_calls(position);
      fake::take_calls();
      try {
        scenario(transformer);
      } catch (const DeviceError& error) {
        thrown = error;
      }
      const std::vector<std::string> failed = fake::stop_failing(), calls = fake::take_calls();
      if (position >= 0 && failed.empty()) return functions;
      if (thrown) {
        EXPECT_EQ(thrown->result(), fake::injected);
        EXPECT_NE(std::string(thrown->what()).find(failed.at(0)), std::string::npos) << thrown->what();
      } else if (position >= 0) {
        // Only a destructor may ignore a failure: its check, push, release and pop.
        const auto releases = [](const std::string& name) {
          return name.starts_with("cuMemFree") || name == "cuStreamDestroy" || name == "cuModuleUnload";
        };
        const auto last = calls.begin() + std::min<std::ptrdiff_t>(position + 3, std::ssize(calls));
        EXPECT_TRUE(std::any_of(calls.begin() + position - 1, last, releases)) << failed[0] << " was ignored";
      }
      functions.insert(failed.begin(), failed.end());
      EXPECT_EQ(fake::usage().queued, 0);
      EXPECT_EQ(fake::context_stack_depth(), 1);
      scenario(transformer);
    }
    EXPECT_EQ(fake::take_misuses(), std::vector<std::string>());
    if (position < 0) lasting_objects = fake::usage().objects;
    EXPECT_EQ(fake::usage().objects, lasting_objects);
    if (testing::Test::HasFailure()) return functions;
  }
}

TEST_F(Failure, OfAnyCallOfAChunkedTransform) {
  const auto functions = fail_each_call([](const Transformer& transformer) {
    swap_on_host(transformer, 45, {.backend = Backend::cuda, .device = 0, .chunk_size = 8});
  });
  for (const char* name :
       {"cuDevicePrimaryCtxRetain", "cuModuleLoadDataEx", "cuMemAlloc", "cuMemHostAlloc", "cuMemcpyHtoDAsync",
        "cuLaunchKernel", "cuMemcpyDtoHAsync", "cuStreamSynchronize"}) {
    EXPECT_TRUE(functions.contains(name)) << name;
  }
}

TEST_F(Failure, OfAnyCallOfADeviceTransform) {
  const auto functions = fail_each_call([](const Transformer& transformer) {
    DeviceBuffer x = DeviceBuffer::from(counting(5, 0), 0), y = DeviceBuffer::from(counting(5, 9), 0);
    const OwnedStream producer(0), stream(0);
    const std::array<std::int64_t, 1> shape{5};
    const DeviceView produced({.address = x.address(), .shape = shape, .stream = producer.get().handle()});
    transformer.transform_buffers({produced, y.view()}, {produced, y.view()}, stream);
    EXPECT_EQ(x.download(stream), counting(5, 9));
  });
  for (const char* name :
       {"cuPointerGetAttributes", "cuStreamGetCtx", "cuEventRecord", "cuStreamWaitEvent"}) {
    EXPECT_TRUE(functions.contains(name)) << name;
  }
}

TEST_F(Failure, OfAnyCallOfAFingerprint) {
  const auto functions = fail_each_call([](const Transformer&) {
    const FingerprintOptions options{.backend = Backend::cuda, .device = 0};
    EXPECT_EQ(fingerprint(batch, options).value.digest, Digest{3});
    EXPECT_EQ(record_contributions(batch, options).value, std::vector(3, Digest{1}));
    const std::array columns{DeviceBuffer(80, 0).view()};
    EXPECT_EQ(fingerprint(columns, Stream()).value.digest, Digest{10});
  });
  EXPECT_TRUE(functions.contains("cuLaunchKernel"));
}

TEST_F(Failure, WhileCleaningUpIsAttachedToTheFirst) {
  const Transformer transformer = swapper();
  swap_on_host(transformer, 100, in_chunks_of(10));
  TransformOptions options = in_chunks_of(10);
  options.progress = [](std::size_t, std::size_t) {
    fake::fail_function("cuStreamSynchronize", CUDA_ERROR_LAUNCH_FAILED, 2);
    return true;
  };
  try {
    swap_on_host(transformer, 100, options);
    FAIL() << "reported success";
  } catch (const DeviceError& error) {
    EXPECT_EQ(error.result(), CUDA_ERROR_LAUNCH_FAILED);
    EXPECT_TRUE(error.secondary().starts_with("cuStreamSynchronize failed")) << error.secondary();
    EXPECT_NE(std::string(error.what()).find("; then, while waiting"), std::string::npos);
  }
  EXPECT_EQ(fake::usage().queued, 0);
  swap_on_host(transformer, 100, in_chunks_of(10));
}

}  // namespace
}  // namespace warpsmith::test
